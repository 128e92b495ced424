//! What the link drops from executables, and what it must keep.

use crate::Project;
use std::fs;

const UNUSED: &str = include_str!("../../../testdata/debug/unused/main.go");

#[test]
fn unused_methods_types_and_maps_are_dropped() {
    let project = Project::new(&[("main.go", UNUSED)]);
    project.succeeds(&["build", "-o", "app", "main.go"]);
    let executable = String::from_utf8_lossy(&fs::read(project.path("app")).unwrap()).into_owned();
    assert!(executable.contains("woof"));
    let texts: Vec<_> = UNUSED.split(['"', '`']).filter(|text| text.starts_with("dropped ")).collect();
    assert_eq!(texts.len(), 6);
    texts.iter().for_each(|text| assert!(!executable.contains(text), "{text:?} is still there"));
}

/// Each way is tried in a program of its own, since any one of them keeps all exported methods.
#[test]
fn reflect_finds_methods_that_no_code_names() {
    let ways = [
        "value.Method(0).Call(nil)",
        "value.MethodByName(name).Call(nil)",
        "value.Type().Method(0).Func.Call([]reflect.Value{value})",
        "method, _ := value.Type().MethodByName(name); method.Func.Call([]reflect.Value{value})",
        "for _, method := range value.Methods() { method.Call(nil) }",
        "any(value).(interface{ Method(int) reflect.Value }).Method(0).Call(nil)",
        "reflect.ValueOf(&greeter).Elem().Method(0).Interface().(func())()",
    ];
    for way in ways {
        let source = format!(
            "package main\nimport \"reflect\"\ntype T int\nfunc (T) Greet() {{ println(\"found\") }}\n\
             var name, value = \"Greet\", reflect.ValueOf(T(1))\nvar greeter interface{{ Greet() }} = T(2)\n\
             func main() {{ {way} }}\n"
        );
        let project = Project::new(&[("main.go", &source)]);
        assert_eq!(project.succeeds(&["run", "main.go"]), "found\n", "{way}");
    }
}
