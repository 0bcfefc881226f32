// Promises and queued requests use no stack for their length. Nested iterators run out of it with an error.
const LENGTH = 20000;
function overflows(run) {
  try {
    run();
  } catch (error) {
    return error instanceof RangeError;
  }
}

(async () => {
  const { promise, resolve } = Promise.withResolvers();
  let chained = promise;
  let followed = promise;
  let count = 0;
  for (let i = 0; i < LENGTH; i++) {
    chained = chained.then((sum) => sum + 1);
    followed = new Promise((resolve) => resolve(followed));
    promise.then(() => (count += count === i));
  }
  resolve(0);
  console.log(await chained, await followed, count);
  // expect: 20000 0 20000

  const generator = (async function* () { yield 1; })();
  const results = await Promise.all(Array.from({ length: LENGTH }, () => generator.next()));
  console.log(results.filter((result) => result.done).length);
  // expect: 19999

  function* descend() { yield* descend(); }
  let helper = [1].values();
  for (let i = 0; i < 5 * LENGTH; i++) helper = helper.drop(0);
  console.log(overflows(() => descend().next()), overflows(() => helper.next()));
  // expect: true true

  async function dive() { await dive(); }
  async function* diveLazily() { yield* diveLazily(); }
  console.log(await dive().catch((error) => error.name), await diveLazily().next().catch((error) => error.name));
  // expect: RangeError RangeError
})();
