import { expect, test } from "vitest";
import type { Defined } from "../../runtime_hooks/protocol";
import { Spool, spooledIn } from "../../runtime_hooks/transport/spool";

test("each definition has either been sent or can be read from shared memory", () => {
  const batches: Defined[][] = [];
  const spool = new Spool((list) => batches.push(list));
  const buffer = spool.share();
  const added: Defined[] = [];
  for (let id = 1; id <= 200; id++) {
    const definition = { id, name: 'é"😀'.repeat(id % 90 ? 1 : 4000), runtime: "dotnet", module: "App" };
    added.push(definition);
    spool.add(definition);
    expect([...batches.flat(), ...(spooledIn(buffer, batches.length) ?? [])]).toEqual(added);
  }
  expect(batches.length).toBeLessThan(10);
  spool.flush();
  expect([batches.flat(), spooledIn(buffer, batches.length)]).toEqual([added, []]);
});

test("nothing is read while a batch is on its way", () => {
  const spool = new Spool(() => 7);
  const buffer = spool.share();
  spool.add({ id: 1, name: "Run", runtime: "dotnet", module: "App" });
  spool.flush();
  expect([spooledIn(buffer, 6), spooledIn(buffer, 7)]).toEqual([undefined, []]);
});
