;; A 64-bit memory and a second one, with an allocator that only `--allocator` can name.
(module
  (memory $wide i64 1 10)
  (memory $narrow 1 10)
  (global $next (mut i64) (i64.const 1024))
  (func $pool_get (param $pool i32) (param $size i64) (param $tag f32) (result i64)
    (global.get $next)
    (global.set $next (i64.add (global.get $next) (i64.const 4096))))
  (func $pool_put (param $pool i32) (param $block i64))
  (func $keep_900 (export "keep_900")
    (drop (call $pool_get (i32.const 1) (i64.const 900) (f32.const 0)))
    (call $pool_put (i32.const 1) (call $pool_get (i32.const 1) (i64.const 80) (f32.const 0))))
  (func $grow_wide (export "grow_wide") (param i64) (result i64) (memory.grow $wide (local.get 0)))
  (func $grow_narrow (export "grow_narrow") (param i32) (result i32) (memory.grow $narrow (local.get 0))))
