// Long arrays are dealt out by their bytes before they are sorted.
for (const Type of [Int8Array, Int32Array, Float64Array]) {
  const seed = Type.from({ length: 1000 }, (_, i) => Math.imul(i, 2654435761) / (1 + (i % 3) * 9999));
  const array = new Type(140_000);
  for (let at = 0; at < array.length; at += seed.length) array.set(seed, at);
  array.sort();
  const misplaced = seed.sort().findIndex((value, i) => array[140 * i] !== value || array[140 * i + 139] !== value);
  if (misplaced >= 0) throw new Error(`${Type.name} is wrong at ${misplaced}`);
}
console.log("sorted");
// expect: sorted
