// Runs three phases of known lengths, and prints what its own timers say of each.
let sum = 0;
function spin(milliseconds) {
  for (const end = performance.now() + milliseconds; performance.now() < end; ) {
    for (let turn = 0; turn < 20_000; turn++) sum += turn ^ sum;
  }
}
const Parse = () => spin(300);
const Price = () => spin(180);
const Render = () => spin(120);

const spent = {};
for (const phase of [Parse, Price, Render]) {
  const began = performance.now();
  phase();
  spent[phase.name] = performance.now() - began;
}
setTimeout(() => console.log(JSON.stringify(spent)), 200);
