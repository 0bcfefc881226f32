// Random changes to a few objects that inherit from each other. After each, cached accesses must agree with `Reflect`.
const rounds = 3;
let state = 1, checks = 0;
const below = limit => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 8) % limit;
const pick = list => list[below(list.length)];
const values = [1, 2, 0.5, 'text', null, undefined, Math];
const allKeys = ['a', 'b', 'c', 'length', 'name', 'prototype', 0, 1, 70, 5000];

/** Each round has sites of its own, so that they pass through every state. */
function sitesFor(key) {
  const access = typeof key == 'number' ? `o[${key}]` : `o.${key}`, text = JSON.stringify(key);
  return eval(`({
    key: ${text}, get: o => ${access}, keyed: (o, key) => o[key], has: o => ${text} in o,
    set(o, value) { 'use strict'; try { ${access} = value; return true; } catch { return false; } },
    define: class extends (function (o) { return o; }) { [${text}] = 7; },
    names(o) { const names = []; for (const name in o) names.push(name); return names; },
    copy: o => ({ ...o }), is: (o, f) => o instanceof f, make: f => new f(),
  })`);
}

function slowNames(object) {
  const seen = new Set(), names = [], first = object;
  for (; object; object = Reflect.getPrototypeOf(object)) {
    for (const key of Reflect.ownKeys(object)) {
      if (typeof key == 'string' && !seen.has(key) && Reflect.getOwnPropertyDescriptor(object, key).enumerable) names.push(key);
      seen.add(key);
    }
  }
  // A typed array on the way hides the indices that it lacks.
  return names.filter(name => Reflect.has(first, name));
}

function Point() { this.a = 1; this.b = 2; }
const makers = [
  () => ({}), () => ({ a: 1, b: 2 }), () => ({ a: 1, b: 2 }), () => new Point(), () => [1, 2], () => [0.5, , 3],
  () => Array.from({ length: 100 }, (_, index) => index), () => function () {}, () => function* () {}, () => class {},
  () => Object.create(null), () => new String('s'), () => new Uint8Array(1), () => (function () { return arguments; })(1),
];
const attempt = action => { try { return action(); } catch (error) { return error.name; } };
const describe = object => attempt(() => Reflect.ownKeys(object).map(key => {
  const { value, get, writable, enumerable, configurable } = Reflect.getOwnPropertyDescriptor(object, key);
  return [String(key), Object(value) === value ? 'object' : String(value), !!get, writable, enumerable, configurable];
}).join());

for (let round = 0; round < rounds; round++) {
  state = round * 7919 + 1;
  const sites = [pick(allKeys), pick(allKeys), pick(allKeys)].map(sitesFor);
  // Two worlds get the same changes, the first through the sites and the second through `Reflect`.
  const kinds = [pick(makers), pick(makers), pick(makers)], worlds = [[], []];
  const renew = (index, make) => worlds.forEach(world => { world[index] = make(world); });
  for (let index = 0; index < 5; index++) renew(index, pick(kinds));
  for (let step = 0; step < 120; step++) {
    const site = pick(sites), { key } = site, value = pick(values), index = below(5), other = below(5), bits = below(8);
    const [fast, slow] = worlds.map(world => world[index]), both = action => worlds.forEach(world => attempt(() => action(world[index], world)));
    const expect = (what, actual, expected) => {
      checks++;
      if (!Object.is(actual, expected)) console.log(`round ${round}, step ${step}, ${what} ${key}: ${actual} is not ${expected}`);
    };
    const flags = { enumerable: bits % 2 == 0, configurable: bits < 7 };
    pick([
      () => expect('set', site.set(fast, value), attempt(() => Reflect.set(slow, key, value)) === true),
      () => expect('set', site.set(fast, value), attempt(() => Reflect.set(slow, key, value)) === true),
      () => expect('set', site.set(fast, value), attempt(() => Reflect.set(slow, key, value)) === true),
      () => {
        attempt(() => new site.define(fast));
        attempt(() => Reflect.defineProperty(slow, key, { value: 7, writable: true, enumerable: true, configurable: true }));
      },
      () => both(it => delete it[key]),
      () => both(it => Object.defineProperty(it, key, { value, writable: bits < 4, ...flags })),
      () => both(it => Object.defineProperty(it, key, { get: () => value, set: bits < 4 ? () => {} : undefined, ...flags })),
      () => both((it, world) => Object.setPrototypeOf(it, world[other])),
      () => both((it, world) => { it.prototype = world[other]; }),
      () => renew(index, world => Object.create(world[other])),
      () => renew(index, pick(kinds)),
      () => renew(index, world => Object(attempt(() => world == worlds[0] ? site.make(world[other]) : Reflect.construct(world[other], [])))),
      () => both(it => [Object.freeze, Object.seal, Object.preventExtensions][bits]?.(it)),
      () => both(it => { for (let n = 0; n < (bits == 0) * 40; n++) it['key' + n] = n; }),
      () => both(it => Array.prototype[['shift', 'pop', 'push', 'unshift'][bits % 4]].call(it, 1)),
    ])();
    const label = (world, it) => Object(it) === it ? `object ${world.indexOf(it)}` : it;
    const [left, right] = [worlds[0][other], worlds[1][other]], read = label(worlds[1], attempt(() => Reflect.get(right, key)));
    expect('get', label(worlds[0], attempt(() => site.get(left))), read);
    expect('keyed', label(worlds[0], attempt(() => site.keyed(left, key))), read);
    expect('in', site.has(left), Reflect.has(right, key));
    const inherits = () => Object.prototype.isPrototypeOf.call(slow.prototype, right);
    if (typeof slow == 'function' && slow.prototype) expect('instanceof', attempt(() => site.is(left, fast)), Object(slow.prototype) === slow.prototype ? inherits() : 'TypeError');
    if (bits == 0) {
      expect('for-in', String(site.names(left)), String(slowNames(right)));
      expect('spread', describe(site.copy(left)), describe(Object.fromEntries(Object.entries(right))));
      expect('state', describe(left), describe(right));
    }
  }
}
console.log(checks > 1000);
// expect: true
