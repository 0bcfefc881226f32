// A pipeline of generators.
function* range(end) {
  for (let i = 0; i < end; i++) yield i;
}

function* evens(values) {
  for (const value of values) if (value % 2 === 0) yield value;
  yield* range(3);
}

function prepare(n) {
  return () => {
    let sum = 0;
    for (const value of evens(range(n))) sum += value & 15;
    return sum;
  };
}

measureSizes(prepare, { small: [100, 341], large: [100_000, 350003] });
