// Jobs run in the order that the specification fixes.
const order = [];
async function worker(name, value) {
  order.push(name + "0");
  await value;
  order.push(name + "1");
}
worker("plain", 1);
worker("promise", Promise.resolve());
worker("thenable", { then(resolve) { order.push("then"); resolve(); } });
(async () => Promise.resolve())().then(() => order.push("returned"));
let chain = Promise.resolve();
for (let i = 1; i <= 4; i++) chain = chain.then(() => { order.push("tick" + i); });
order.push("sync");
chain.then(() => console.log(order.join()));
// expect: plain0,promise0,thenable0,sync,plain1,promise1,then,tick1,thenable1,tick2,returned,tick3,tick4
