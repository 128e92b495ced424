//! The lists and switches in `GOFLAGS`, `GOCACHEPROG`, `-ldflags` and `-exec`.

/// Splits at white space, as go does: a whole field may be in single or double quotes, and there are no escapes.
pub fn split_fields(text: &str) -> Result<Vec<String>, String> {
    let mut fields = Vec::new();
    let mut rest = text.trim_ascii_start();
    while let Some(first) = rest.chars().next() {
        let (field, after) = match first {
            '\'' | '"' => rest[1..].split_once(first).ok_or_else(|| format!("unterminated {first} string"))?,
            _ => rest.split_once(|c: char| c.is_ascii_whitespace()).unwrap_or((rest, "")),
        };
        fields.push(field.to_owned());
        rest = after.trim_ascii_start();
    }
    Ok(fields)
}

/// Reads what Go's `strconv.ParseBool` does.
pub fn parse_bool(text: &str) -> Option<bool> {
    match text {
        "1" | "t" | "T" | "true" | "True" | "TRUE" => Some(true),
        "0" | "f" | "F" | "false" | "False" | "FALSE" => Some(false),
        _ => None,
    }
}

#[test]
fn only_whole_fields_are_quoted() {
    assert_eq!(split_fields(" a\t'b \"c' \"\" d='e f' \\ $g").unwrap(), ["a", "b \"c", "", "d='e", "f'", "\\", "$g"]);
    assert_eq!(split_fields("a 'b").unwrap_err(), "unterminated ' string");
}
