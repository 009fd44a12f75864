;; Linked to bump.wat, whose allocator is below its own and frees one of its blocks.
(module
  (import "env" "memory" (memory 1))
  (import "env" "malloc" (func $malloc (param i32) (result i32)))
  (import "env" "free" (func $free (param i32)))
  (func $_Znam (param i32) (result i32) (call $malloc (local.get 0)))
  (func $keep_40 (export "keep_40")
    (drop (call $_Znam (i32.const 40)))
    (call $free (call $_Znam (i32.const 700)))))
