// Programs whose result is the same however earlier runs ended. What is declared here outlives a run.
const map = new Map(), weak = new WeakMap(), dictionary = {}, queue = [], cycle = [1, 2], pattern = /(?<word>\w+)-(\d+)/g;
const range = length => Array.from({ length }, (_, index) => index);
const buffer = new ArrayBuffer(8, { maxByteLength: 1 << 16 }), view = new Uint16Array(buffer);
let scattered = [], rope = '';
cycle.push([cycle, { toString: () => 'text' }]);

[
  function tables() {
    const sound = map.size === [...map].length && Object.keys(dictionary).every(key => key in dictionary);
    for (let n = 0; n < 300; n++) map.set('k' + n, n), dictionary['k' + n] = n, weak.set(cycle, n);
    for (let n = 5; n < 300; n++) map.delete('k' + n), delete dictionary['k' + n];
    return [sound, [...map], dictionary, weak.get(cycle), new Set(range(50)).difference(new Set(range(48))).size];
  },
  function arrays() {
    const keys = Object.keys(scattered), sound = new Set(keys).size === keys.length && !queue.includes(undefined);
    scattered = range(400);
    scattered[1e6] = 1;
    scattered.length = 3;
    queue.length = 0;
    for (let n = 0; n < 1200; n++) queue.push(n);
    while (queue.length > 4) queue.shift();
    return [sound, scattered, queue, range(60).sort((a, b) => (a * 7) % 60 - (b * 7) % 60).flatMap(n => [n]).slice(0, 4)];
  },
  function texts() {
    const sound = /^(piece,)*$/.test(rope);
    rope = '';
    for (let n = 0; n < 2000; n++) rope += 'piece,';
    pattern.lastIndex = 0;
    return [sound, rope.split(',').length, String(cycle), 'a-1 bb-22'.replace(pattern, (all, word) => word.toUpperCase()),
      [...'c-3 d-4'.matchAll(pattern)].map(match => match.groups.word), RegExp.$2, (7n ** 3000n).toString().length];
  },
  function data() {
    const tree = range(20).map(n => ({ n, list: [n, 'é€' + n], when: new Date(n * 1e10) }));
    const copy = JSON.parse(JSON.stringify(tree, (key, value) => value, 1), (key, value) => value);
    buffer.resize(0);
    buffer.resize(1 << 15);
    console.log(tree, map, cycle);
    return [copy[7], structuredClone(tree)[19], view.fill(3).subarray(9).toSorted().length, new Uint8Array(9).toBase64()];
  },
  function language() {
    class Base { #secret = 1; static made = 0; constructor() { Base.made++; } get secret() { return this.#secret; } }
    class Derived extends Base { constructor(...rest) { super(); this.rest = rest; this.target = new.target.name; } }
    const log = [], traced = new Proxy(new Derived(1, 2), { get: (target, key) => (log.push(key), target[key]) });
    function* count() { try { yield* range(5); } finally { log.push('closed'); } }
    for (const n of count().map(n => n * 2)) if (n > 4) break;
    for (let n = 0; n < 5; n++) try { null[n]; } catch (error) { log.push(error.stack.length > 0); }
    { using resource = { [Symbol.dispose]: () => log.push('disposed') }; }
    const { rest: [first], ...others } = traced;
    return [log, first, others, Base.made, eval('first + 1'), Function('a', 'return () => a')(3)()];
  },
  async function jobs() {
    async function* produce() { for (const n of range(4)) yield await n; }
    const seen = [];
    for await (const n of produce()) seen.push(n);
    const settled = await Promise.allSettled([Promise.reject(1), { then: resolve => resolve(2) }, Array.fromAsync(produce())]);
    await new Promise(queueMicrotask);
    return [seen, settled, new WeakRef(seen).deref().length, await import('missing').catch(() => 'not found')];
  },
]
