;; Its memory could be another thread's too.
(module
  (memory 1 1 shared)
  (func $malloc (param i32) (result i32) (i32.const 64))
  (func $free (param i32))
  (func $allocate_33 (export "allocate_33") (drop (call $malloc (i32.const 33)))))
