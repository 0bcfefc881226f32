// What a suspended generator holds survives collections, and changes of type.
function* keeper(seed) {
  const box = { items: [seed] };
  let total = seed;
  for (;;) {
    total += yield total;
    box.items.push({ total });
    if (box.items.length === 50) return box.items[0] + " " + box.items[25].total;
  }
}
const keepers = [keeper(0), keeper(0.5), keeper(2147483640)];
let results;
for (let i = 0; i < 50; i++) results = keepers.map((generator) => generator.next(i).value);
console.log(results.join()); // expect: 0 325,0.5 325.5,2147483640 2147483965
