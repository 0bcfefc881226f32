// What skips functions and derived promises keeps the specification's order, and ends once a script could notice.
async function trace(run) {
  const log = [];
  let ticks = Promise.resolve();
  for (let i = 1; i <= 5; i++) ticks = ticks.then(() => log.push(i));
  run((text) => log.push(text));
  await ticks;
  return log.join(" ");
}

(async () => {
  const { promise, resolve } = Promise.withResolvers();
  console.log(await trace((log) => {
    (async () => log(await promise + "a"))();
    promise.then((value) => log(value + "b"));
    (async () => log(await promise + "c"))();
    Promise.race([promise]).then((value) => log(value + "d"));
    resolve("x");
  }));
  // expect: 1 xa xb xc 2 xd 3 4 5
  console.log(await trace((log) => {
    (async () => promise)().then(() => log("adopted"));
    promise.finally(() => {}).then(() => log("finally"));
    Promise.all([1, promise]).then(() => log("all"));
    Promise.any([Promise.reject()]).catch(() => log("any"));
  }));
  // expect: 1 2 all any 3 adopted 4 finally 5

  // The first outcome stands even while the result is still following it.
  const late = {};
  const race = Promise.race([Promise.resolve(late), Promise.reject("lost")]);
  late.then = (resolve) => promise.then(() => resolve("won"));
  console.log(await race);
  // expect: won

  // `then` is read when a promise is resolved, and the constructor only in the job.
  const leader = Promise.resolve("value");
  const follower = new Promise((resolve) => resolve(leader));
  let reads = 0;
  Object.defineProperty(leader, "constructor", { get: () => (reads++, Promise) });
  leader.then = () => console.log("too late");
  console.log(await follower, reads);
  // expect: value 1

  const then = Promise.prototype.then;
  let calls = 0;
  Promise.prototype.then = function (...handlers) {
    calls++;
    return then.apply(this, handlers);
  };
  await promise;
  await Promise.all([promise, 1]);
  await promise.catch();
  await (async () => promise)();
  console.log(calls);
  // expect: 4
})();
