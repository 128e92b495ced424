//! Modules with their own `.s` files.

use crate::*;

const MAIN: (&str, &str) = ("main.go", "package main\nfunc answer() int\nfunc main() { println(answer()) }\n");

#[test]
fn assembly_is_built_again_when_what_it_includes_changes() {
    let library = "package sum\nconst bias = 1\nfunc Add(a, b int) int\nfunc twice(x int) int { return 2 * x }\n";
    let add = "#include \"go_asm.h\"\n#include \"extra.h\"\nTEXT ·Add(SB),4,$0-24\n\tMOVQ a+0(FP), AX\n\
               \tADDQ b+8(FP), AX\n\tADDQ $(const_bias+EXTRA), AX\n\tMOVQ AX, ret+16(FP)\n\tRET\n";
    let main = "package main\nimport \"example.com/app/sum.v1\"\nfunc twice(x int) int\n\
                func main() { println(twice(sum.Add(10, 20))) }\n";
    let project = Project::new(&[
        ("é b/go.mod", GO_MOD.1),
        ("é b/sum.v1/sum.go", library),
        ("é b/sum.v1/extra.h", "#define EXTRA 100\n"),
        ("é b/sum.v1/add_amd64.s", add),
        ("é b/sum.v1/add_arm64.s", "not for this machine\n"),
        ("é b/main.go", main),
        ("é b/main.s", "TEXT ·twice(SB),4,$0-16\n\tJMP main·double(SB)\n"),
        ("é b/double.go", "package main\nfunc double(x int) int { return x + x }\n"),
    ]);
    let run = || exits_with(0, project.command(&["run", "."]).current_dir(project.path("é b")));
    assert_eq!(run(), "262\n");
    project.write("é b/sum.v1/extra.h", "#define EXTRA 200\n");
    assert_eq!(run(), "462\n");
    project.write("é b/sum.v1/sum.go", &library.replace("bias = 1", "bias = 2"));
    assert_eq!(run(), "464\n");
}

#[test]
fn assembly_can_jump_to_another_package() {
    let main = "package main\nimport \"syscall\"\nfunc call(trap, a, b, c uintptr) (r1, r2 uintptr, err syscall.Errno)\n\
                func main() { _, _, err := call(syscall.SYS_CLOSE, 9999, 0, 0); println(err.Error()) }\n";
    let project =
        Project::new(&[GO_MOD, ("main.go", main), ("a.s", "TEXT ·call(SB),4,$0-56\n\tJMP syscall·Syscall(SB)\n")]);
    assert_eq!(project.succeeds(&["run", "."]), "bad file descriptor\n");
}

#[test]
fn faults_in_assembly_have_positions() {
    for (text, message) in [
        ("TEXT ·answer(SB),4,$0-8\n\tFROB AX\n", "./a.s:2: unrecognized instruction"),
        (
            "TEXT ·answer(SB),4,$0-8\n\tMOVQ (TLS), AX\n\tRET\n",
            "./a.s:2: llgo-rs does not support assembly that reads gc's",
        ),
        ("TEXT ·answer<ABIInternal>(SB),4,$0-8\n\tRET\n", "./a.s:1: ABI selector only permitted"),
        ("TEXT ·answer(SB),4,$0-8\n\tJMP runtime·procyield(SB)\n", "./a.s:2: assembly calls runtime.procyield, which"),
        ("TEXT ·main(SB),4,$0\n\tRET\n", "./a.s:2: main.main is defined in both Go and assembly"),
        ("TEXT f<>(SB),$800\n\tCALL f<>(SB)\n\tRET\n", "./a.s:2: recursive assembly needs a Go declaration of f"),
        ("\n", "declared, but defined nowhere:\n\tmain.answer"),
    ] {
        assert_contains(&Project::new(&[GO_MOD, MAIN, ("a.s", text)]).fails(&["build"]), message);
    }
}
