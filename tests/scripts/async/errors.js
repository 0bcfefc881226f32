// Rejections become exceptions at an `await`, and async iterators are closed.
async function recover() {
  const steps = [];
  try {
    await Promise.reject(new RangeError("bad"));
  } catch (error) {
    steps.push(error.name);
    return steps;
  } finally {
    steps.push(await "finally");
  }
}

async function* source(log) {
  try {
    for (let i = 0; ; i++) yield Promise.resolve(i);
  } finally {
    log.push(await "closed");
  }
}

(async () => {
  console.log((await recover()).join()); // expect: RangeError,finally

  const log = [];
  for await (const value of source(log)) if (log.push(value) === 3) break;
  console.log(log.join()); // expect: 0,1,2,closed

  const badDefault = async (a = missing) => a;
  const settled = await Promise.allSettled([badDefault(), badDefault(1)]);
  console.log(settled.map((result) => result.status).join()); // expect: rejected,fulfilled
})();
