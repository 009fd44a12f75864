;; A component whose import takes a string, which needs the usual shim and fix-up modules.
(component
  (import "log" (func $log (param "text" string)))
  (core module $shim
    (type $text (func (param i32 i32)))
    (table (export "table") 1 1 funcref)
    (func $forward (export "log") (type $text)
      (call_indirect (type $text) (local.get 0) (local.get 1) (i32.const 0))))
  (core module $main
    (import "host" "log" (func $log (param i32 i32)))
    (memory (export "memory") 1)
    (data (i32.const 16) "counting")
    (func $fib (param $n i32) (result i32)
      (if (result i32) (i32.lt_u (local.get $n) (i32.const 2))
        (then (local.get $n))
        (else (i32.add
          (call $fib (i32.sub (local.get $n) (i32.const 1)))
          (call $fib (i32.sub (local.get $n) (i32.const 2)))))))
    (func $count (export "count") (param $n i32) (result i32)
      (call $log (i32.const 16) (i32.const 8))
      (call $fib (local.get $n))))
  (core module $fixup
    (import "" "log" (func $log (param i32 i32)))
    (import "" "table" (table 1 1 funcref))
    (elem (i32.const 0) $log))
  (core instance $shim (instantiate $shim))
  (core instance $main (instantiate $main (with "host" (instance $shim))))
  (core func $lowered (canon lower (func $log) (memory (core memory $main "memory"))))
  (core instance (instantiate $fixup
    (with "" (instance (export "log" (func $lowered)) (export "table" (table $shim "table"))))))
  (func (export "count") (param "n" u32) (result u32) (canon lift (core func $main "count"))))
