// Gives the names of all built-in functions, and a function that calls one of them with awkward values.
(() => {
  'use strict';
  let state = 1;
  const below = limit => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 8) % limit;
  const pick = list => list[below(list.length)];
  const { collect, detach } = globalThis;

  // The objects of the running attempt. A callback or a conversion damages one of them while the built-in uses it.
  let victims = [], depth = Infinity;
  const damages = [
    () => collect(),
    it => { it.length = 0; },
    it => { it.length = 1; },
    it => { it.length = 2 ** 32 - 1; },
    it => { for (let n = 0; n < 70; n++) Array.prototype.push.call(it, { n }); },
    it => { for (let n = 0; n < 60; n++) it.shift(); },
    it => { it[0] = 0.5; it[1] = 'text'; delete it[2]; },
    it => { it[1e9] = 1; },
    it => { for (const key of Object.keys(it).slice(0, 3)) delete it[key]; },
    it => { for (let n = 0; n < 40; n++) it['key' + n] = n; },
    it => Object.freeze(it),
    it => Object.setPrototypeOf(it, null),
    it => Object.defineProperty(it, pick([0, 1, 'a', 'lastIndex']), { get: meddling(1), configurable: true }),
    it => detach(it.buffer ?? it),
    it => (it.buffer ?? it).resize(pick([0, 3, 8, 256])),
    it => (it.buffer ?? it).transfer(),
    it => it.clear(),
    it => { for (let n = 0; n < 40; n++) (it.add ?? it.set).call(it, n, n); },
    it => { it.lastIndex = 1e9; it.compile(pick(['(a)(b)(c)(d)', '']), 'y'); },
    it => { it.next(); it.return(); },
    it => it.dispose(),
  ];
  function meddle() {
    if (depth > 1) return;
    depth++;
    for (let tries = 0; tries < 4; tries++) {
      try { pick(damages)(pick(victims)); } catch {}
    }
    depth--;
  }
  const meddling = result => function () { meddle(); return result; };
  const answering = () => function () { meddle(); return depth > 0 || victims.length > 20 ? 1 : any(); };

  const numbers = [0, -0, 1, 2, 3, -1, 0.5, 8, 36, 100, 255, 2 ** 16, 2 ** 31, -(2 ** 31), 2 ** 32 - 1, 2 ** 32,
    2 ** 53 - 1, 2 ** 53, 8.64e15, -1e21, 1e308, 5e-324, NaN, Infinity, -Infinity];
  const texts = ['', 'a', '0', 'length', '__proto__', 'abcabc', '\ud800', 'x\udc00\u{1f600}İß', '$`$\'$&$1$<a>$$', '%e0%',
    '(a*)*\\1', 'gy', 'NFKD', 'tr', 'AAECAw==', 'ff00', '{"a":[1,{"b":2}]}', '+275760-09-13T00:00:00Z', ' -0x1f ',
    'ab'.repeat(5000), 'é'.repeat(30) + '€'.repeat(30)];
  const typedArrays = [Uint8Array, Uint8Array, Int16Array, Float16Array, Float64Array, BigInt64Array];
  const resizable = () => new ArrayBuffer(64, { maxByteLength: 256 });
  const filled = (length, make) => Array.from({ length }, (_, index) => make(index));
  const traps = Object.getOwnPropertyNames(Reflect);
  const watched = target => new Proxy(target, Object.fromEntries(traps.map(
    trap => [trap, (...args) => (meddle(), Reflect[trap](...args))])));

  const primitives = [
    () => pick(numbers),
    () => pick(numbers),
    () => below(5),
    () => pick(texts),
    () => pick(texts) + pick(texts),
    () => pick([undefined, null, true, Symbol('s'), Symbol.for('s'), Symbol.iterator]),
    () => pick([0n, -1n, 2n ** 64n, -(2n ** 5000n)]),
  ];
  const objects = [
    () => [3, 1, 2],
    () => filled(100, index => index % 7),
    () => filled(70, index => ({ index })),
    () => [0.5, , 'a', undefined, [1, [2]], , ],
    () => [['a', 1], [{}, 2]],
    () => [{ valueOf: meddling(1), toString: meddling('b'), toJSON: meddling(2), toLocaleString: meddling('c') }, 2, {}],
    () => Object.assign([], { [2 ** 32 - 2]: 1, 5: 2 }),
    () => Object.defineProperty([1, 2, 3, 4], 1, { get: meddling(7), set: meddling(), enumerable: true }),
    () => Object.assign([1, 2, 3], { constructor: { [Symbol.species]: answering() } }),
    () => { const cycle = [1]; cycle.push(cycle, { cycle }); return cycle; },
    () => ({ length: pick(numbers), 0: 'a', 1: 2, [Symbol.isConcatSpreadable]: true }),
    () => ({ get length() { meddle(); return 3; }, get a() { meddle(); return 1; }, b: 2, c: 3, raw: ['a', 'b'] }),
    () => ({ valueOf: meddling(pick(numbers)), toString: meddling(pick(texts)) }),
    () => ({ valueOf: meddling(below(5)) }),
    () => ({ valueOf: meddling(below(5)) }),
    () => ({ valueOf: meddling(5n) }),
    () => ({ size: pick(numbers), has: answering(), keys: () => pick(victims).keys(), then: answering() }),
    () => ({ [Symbol.iterator]() { return this; }, next: meddling({ value: [1, 2] }), return: answering() }),
    () => ({ maxByteLength: pick(numbers), mode: 'longest', lastChunkHandling: 'strict', value: 1, numeric: true }),
    () => new Proxy({}, { get: answering() }),
    () => new Proxy(answering(), Object.fromEntries(traps.map(trap => [trap, answering()]))),
    () => watched(pick(objects)()),
    () => { const { proxy, revoke } = Proxy.revocable(pick([[], function () {}]), {}); revoke(); return proxy; },
    () => Object.create(pick(objects)()),
    () => (function () { return arguments; })(1, 2, 3),
    () => Object(pick(primitives)()),
    answering,
    answering,
    () => meddling(pick([true, false, -1, 'text'])),
    () => meddling(pick([true, false, -1, 'text'])),
    () => answering().bind(1, 2),
    () => class extends pick([Array, Promise, RegExp, Uint8Array, ArrayBuffer, Map, Error, Function]) {},
    resizable,
    () => new (pick(typedArrays))(resizable()),
    () => new (pick(typedArrays))(resizable(), 8, 4),
    () => new (pick(typedArrays))(pick([0, 3, 300])),
    () => Object.assign(new (pick(typedArrays))(resizable()), { constructor: { [Symbol.species]: answering() } }),
    () => { const array = new (pick(typedArrays))(resizable(), 8, 4); array.buffer.resize(9); return array; },
    () => { const array = new Uint8Array(8); detach(array.buffer); return array; },
    () => new DataView(resizable(), 8, pick([undefined, 16])),
    () => new Map(filled(20, index => [index, {}])),
    () => new Set(filled(20, index => index)),
    () => pick([new WeakMap(), new WeakSet(), new WeakRef({}), new FinalizationRegistry(meddling())]),
    () => new RegExp(pick(['', '(?<a>a)|(b)', '(a*)*$', '.', '(?<=b)']), pick(['', 'g', 'y', 'dgu', 'giv'])),
    () => Object.assign(/(a)/g, { lastIndex: { valueOf: meddling(pick(numbers)) } }),
    () => Object.assign(/(a)/g, { exec: meddling({ 0: pick(texts), index: pick(numbers), length: pick(numbers) }) }),
    () => new Date(pick(numbers)),
    () => new AggregateError([1], 'message'),
    () => pick([Promise.resolve(1), new Promise(() => {})]),
    () => (function* () { for (let n = 0; n < 5; n++) yield answering()(); })(),
    () => (async function* () { yield answering()(); })(),
    () => pick([[1, 2, 3], new Set([1, 2]), new Map([[1, 2]]), 'abc', 'aa'.matchAll(/a/g)])[Symbol.iterator](),
    () => [1, 2, 3].values()[pick(['map', 'filter', 'flatMap'])](answering()),
    () => pick([new DisposableStack(), new AsyncDisposableStack(), new TextEncoder(), new TextDecoder()]),
  ];
  const makers = [...primitives, ...objects];

  function keep(value) {
    if (Object(value) === value) victims.push(value);
    return value;
  }
  const any = () => keep(pick(below(3) ? objects : primitives)());

  // A method does little unless its receiver is of its class, so each owner gets the makers that have suited it.
  const samples = makers.flatMap(make => filled(6, () => ({ make, sample: Object(make()) })));
  const inherits = (owner, sample) => { try { return owner.isPrototypeOf(sample); } catch { return false; } };
  const functions = [], seen = new Set([collect, detach]);
  function visit(owner, path) {
    if (Object(owner) !== owner || seen.has(owner)) return;
    seen.add(owner);
    let suited;
    for (const key of Reflect.ownKeys(owner)) {
      for (const [role, value] of Object.entries(Object.getOwnPropertyDescriptor(owner, key))) {
        const name = `${path}.${String(key)}${role === 'value' ? '' : ` (${role})`}`;
        if (typeof value === 'function' && !seen.has(value)) {
          suited ??= samples.filter(({ sample }) => inherits(owner, sample)).map(({ make }) => make);
          functions.push({ name, callee: value, owner, suited });
        }
        visit(value, name);
      }
    }
    visit(Object.getPrototypeOf(owner), `${path}.__proto__`);
  }
  visit(globalThis, 'globalThis');
  const unnamed = [function* () {}, async function* () {}, async () => {}, [].values(), ''[Symbol.iterator](),
    new Set().values(), new Map().values(), ''.matchAll(/a/g), [].values().drop(0), Iterator.from({})];
  unnamed.forEach(value => visit(Object.getPrototypeOf(value), value[Symbol.toStringTag]));
  samples.length = 0;

  function attempt(index, seed) {
    [state, victims, depth] = [seed * 7919 + index * 104729, [], 0];
    const { callee, owner, suited } = functions[index];
    try {
      // A constructor is the receiver of its own functions through a subclass, which can be damaged freely.
      const fitting = () => suited.length ? pick(suited)() : owner.prototype ? class extends owner {} : any();
      const receiver = below(5) ? keep(fitting()) : any();
      const args = filled(below(2) + below(4), () => below(10) ? any() : receiver);
      const result = callee.prototype && below(4) ? Reflect.construct(callee, args, below(4) ? callee : any())
        : Reflect.apply(callee, receiver, args);
      meddle();
      // What was made must be whole: lazy iterators run only now.
      for (let step = 0; step < 3; step++) result?.next?.();
      console.log(result, receiver);
      return true;
    } catch {
      return false;
    }
  }
  return [functions.map(({ name }) => name), attempt];
})()
