// Times one case and prints its score in items a second. Every run's result is checked, so no engine can skip the
// work. The harness defines QUICK (check, but do not time) and SIZE above this file.

const WARM_UP_MS = 100;
const MEASURE_MS = 200;

function checkResult(actual, expected) {
  if (actual !== expected) throw new Error("wrong result: expected " + expected + ", got " + actual);
}

// Batches grow so that reading the clock costs nothing, even for a tiny case.
function runsPerSecond(run, expected, duration) {
  const start = performance.now();
  let runs = 0;
  let elapsed;
  do {
    for (let batch = 1 + (runs >> 3); batch > 0; batch--, runs++) checkResult(run(), expected);
    elapsed = performance.now() - start;
  } while (elapsed < duration);
  return (runs * 1000) / elapsed;
}

// `run` handles `items` items and returns `expected`.
function measure(items, run, expected) {
  runsPerSecond(run, expected, QUICK ? 0 : WARM_UP_MS);
  const rate = runsPerSecond(run, expected, QUICK ? 0 : MEASURE_MS);
  console.log(QUICK ? "ok" : "score: " + rate * items);
}

// `prepare(items)` builds the input and returns the function to time. `sizes` maps each size to [items, expected].
function measureSizes(prepare, sizes) {
  measure(sizes[SIZE][0], prepare(sizes[SIZE][0]), sizes[SIZE][1]);
}

// As `measureSizes`, for a function that returns a promise.
async function measureSizesAsync(prepare, sizes) {
  const [items, expected] = sizes[SIZE];
  const run = prepare(items);
  let rate;
  for (const duration of QUICK ? [0, 0] : [WARM_UP_MS, MEASURE_MS]) {
    const start = performance.now();
    let runs = 0;
    do {
      checkResult(await run(), expected);
      runs++;
    } while (performance.now() - start < duration);
    rate = (runs * 1000) / (performance.now() - start);
  }
  console.log(QUICK ? "ok" : "score: " + rate * items);
}

function tabulate(length, make) {
  const items = [];
  for (let i = 0; i < length; i++) items.push(make(i));
  return items;
}

// A fixed pseudo-random integer in [0, 2^20) for each index.
function scramble(index) {
  const mixed = Math.imul(index + 1, 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 12;
}
