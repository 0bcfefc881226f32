//! Parts of the language that a program dwells on. Each program draws up to two themes, since the statements that bring
//! out a bug must meet in one function, which they would rarely do if all were drawn from one long list.
//!
//! A theme adds templates to the symbols of the [`grammar`](crate::grammar) and keeps its rules. No two themes define
//! the same new symbol.

use crate::grammar::{Symbol, flat};

pub struct Theme {
    /// Statements that come before the program's functions.
    pub setup: &'static [&'static str],
    /// An expression for what a report should look at.
    pub state: &'static str,
    pub symbols: &'static [Symbol],
}

pub const THEMES: &[Theme] = &[
    QUEUES,
    COLLECTIONS,
    STRINGS,
    COROUTINES,
    CLASSES,
    PATTERNS,
    TYPED_ARRAYS,
    LOOPS,
    ALLOCATION,
    NUMBERS,
    ITERATORS,
    REFLECTION,
    CALLBACKS,
];

const fn branching(letter: char, branches: &'static [&'static str]) -> Symbol {
    Symbol { letter, leaves: &[], branches }
}

/// Arrays that are edited at both ends, from tiny ones to those in large cells.
#[rustfmt::skip]
const QUEUES: Theme = Theme {
    setup: &["var queue = new Array(@q).fill(@r);", "const stack = [1, 2, 3];"],
    state: "[queue, stack]",
    symbols: &[
        flat('q', &["0", "3", "40", "300", "1100", "5000", "5000"]),
        flat('r', &["1", "0.5", "'s'", "null"]),
        // What is put in.
        flat('p', &["@V", "@N", "{ p: @V }", "{ p: i }", "[@L]", "'k' + i"]),
        branching('V', &["queue.shift()", "queue.pop()", "queue[0]", "queue[queue.length - 1]", "queue[@I]", "queue.at(-2)?.p", "stack.pop()"]),
        branching('N', &["queue.push(@p)", "queue.length", "stack.unshift(@p)", "stack.lastIndexOf(@V)"]),
        Symbol {
            letter: 'S',
            leaves: &[
                "record(queue.shift()); queue.push(@p);", "record(queue.shift()); queue.push(@p);", "queue.push(@p); z = queue.shift();",
                "queue.push(@p, @p);", "queue.unshift(@p);", "queue.push(queue.shift());", "queue.unshift(queue.pop());",
                "queue[@I] = @p;", "queue[queue.length] = @p;", "if (queue.length) queue[queue.length - 1] = @p;",
                "record(queue.splice(@I, 1, @p, @p));", "record(queue.splice(0, 2));", "record(queue.slice(-3));",
                "stack.push(@p); if (stack.length > 9) stack.length = 2;", "queue.copyWithin(0, 1, 5);", "queue.fill(@p, -2);",
                "record(stack.slice(-4).reverse().concat(@L, [@p]));",
            ],
            branches: &[
                "for (let i = 0; i < 5 && queue.length > 0; i++) { y = queue.shift(); @B queue.push(@p); }",
                "for (let i = 0; i < 4; i++) { stack.push(@p); @B z = stack.pop(); }",
            ],
        },
        flat('X', &[
            "queue.length = 0;", "queue.length >>= 1;", "queue.length += 3;", "queue = queue.slice(1);", "queue.push(@P);",
            "queue.reverse();", "delete queue[1];", "Object.seal(stack);", "Array.prototype[0] = @D;",
            "Object.defineProperty(queue, 'length', { writable: false });",
        ]),
    ],
};

#[rustfmt::skip]
const COLLECTIONS: Theme = Theme {
    setup: &[
        "var map = new Map([[1, 2], ['k1', 3]]); const set = new Set([0, 1.5]), weak = new WeakMap(), dictionary = @d;",
        "var cursor = map.keys();",
    ],
    state: "[map, set, dictionary, weak.get(o3)]",
    symbols: &[
        flat('d', &["{}", "Object.create(null)", "Object.fromEntries(Array.from({ length: 200 }, (_, k) => ['k' + 2 * k, k]))"]),
        flat('k', &["i", "i & 7", "tick", "@L", "@D", "i * 0.5", "-(i & 1)", "'k' + (i & 7)", "'k1'", "@O", "(i & 3) / (i & 1)"]),
        flat('n', &["'k' + (i & 7)", "'k' + tick", "i & 15", "'k1'"]),
        branching('V', &["map.get(@k)", "map.get(@k)", "(map.get(@k) ?? @V)", "weak.get(@O)", "dictionary[@n]", "(cursor.next().value === 1)"]),
        branching('N', &["map.size", "set.size", "(map.get(@k) | 0)", "map.set(@k, @V).size"]),
        branching('C', &["map.has(@k)", "set.has(@k)", "map.delete(@k)", "set.delete(@k)", "weak.has(@O)", "((@n) in dictionary)"]),
        Symbol {
            letter: 'S',
            leaves: &[
                "map.set(@k, @V);", "map.set(@k, { p: @V });", "set.add(@k);", "map.delete(@k);", "set.delete(@k);",
                "{ const k = @k; map.set(k, (map.get(k) | 0) + 1); }", "{ const k = @k; if (!set.has(k)) set.add(k); record(set.has(k)); }",
                "{ const k = @k; z = map.get(k); @E; map.delete(k); record(map.get(k)); }", "weak.set(@O, [@V]);",
                "if (map.size > 12) map.delete(map.keys().next().value);", "if (set.size > 12) set.clear();",
                "dictionary[@n] = @V;", "delete dictionary[@n];", "cursor = map.values();", "record(new Set([@k, @k, @k]));",
                "record(new Map([[@k, @V]]).get(@k));",
            ],
            branches: &[
                "{ let left = 5; for (const [key, value] of map) { if (!left--) break; record(key); y = value; @B } }",
                "{ let left = 5; for (y of set) { if (!left--) break; @B } }",
                "{ let left = 4; for (const key in { ...dictionary }) { if (!left--) break; y = dictionary[key]; @B } }",
                "new Map([[1, @V], [@k, 2]]).forEach((y, z) => @B);",
            ],
        },
        flat('X', &[
            "map.clear();", "map = new Map();", "map.set(@P, @P);", "set.add(@P);", "map.get = (k) => @D;", "map = table;",
            "Map.prototype.has = () => true;", "Set.prototype.add = function () { @E; };", "Object.freeze(dictionary);",
            "Object.prototype.k3 = @D;", "Object.setPrototypeOf(dictionary, { k5: @P });",
            "Object.defineProperty(dictionary, 'k2', { get() { @E; return @D; }, enumerable: true, configurable: true });",
            "map = new (class extends Map { get(k) { effect(12); return super.get(k); } })();",
            "for (let k = 0; k < 70; k++) map.set(k, k);", "for (let k = 0; k < 70; k++) set.delete(k), map.delete(k);",
            "Object.getPrototypeOf(set.values()).next = () => ({ done: true });",
        ]),
    ],
};

#[rustfmt::skip]
const STRINGS: Theme = Theme {
    setup: &["var text = 'windlass '; let built = ''; const word = 'anchor, chain'; const pattern = @x;"],
    state: "[text, built, pattern.lastIndex]",
    symbols: &[
        flat('x', &["/[a-l]+/g", "/(\\d)(\\.)?/", "/\\w/y", "/a|\\u20ac/giu"]),
        Symbol {
            letter: 's',
            leaves: &["text", "text", "word", "built", "'a'", "''", "'ch'", "'\\xe9'", "'\\u20ac'", "'\\ud83d\\ude00'", "('' + i)", "`${@L}`"],
            branches: &[
                "(@s + @s)", "(@s + @s)", "(@s + @N)", "('k' + @V + ', ' + @N)", "(@V + @V + '\\u20ac' + @L)", "`${@s}-${@V}`", "@s.slice(@j)", "@s.slice(@j, @j)", "@s.substring(@j, @j)",
                "@s.substr(@j, 2)", "@s.charAt(@j)", "(@s[@j] ?? '')", "(@s.at(@j) ?? '?')", "@s.toUpperCase()", "@s.toLowerCase()",
                "@s.trim()", "@s.padStart(i & 15, '0')", "@s.repeat(i & 3)", "@s.concat(@V)", "@s.replace('a', @s)",
                "@s.replace(pattern, '<$&>')", "@s.replace(pattern, (m) => m.length)", "@s.split('a').join('_')",
                "String.fromCharCode(@V)", "String.fromCharCode(97 + (i & 7))", "String(@V)", "(@V | 0).toString(16)", "(typeof @V)",
            ],
        },
        flat('j', &["0", "1", "i & 7", "i & 7", "i", "-1", "-3", "@L", "text.length - 1"]),
        branching('V', &["clip(@s)", "clip(@s)", "@s[@j]", "@s.codePointAt(@j)", "clip(pattern.exec(@s)?.[0])", "@O[@s[0]]"]),
        branching('N', &["@s.length", "@s.charCodeAt(@j)", "@s.charCodeAt(@j)", "@s.indexOf(@s)", "@s.indexOf(@s, @j)", "@s.lastIndexOf('a')", "(+@s)", "(parseInt(@s) % 9)", "@s.search(pattern)"]),
        branching('C', &["(@s @Q @s)", "(@s @Q @s)", "(@s[@j] === 'a')", "(@s @Q @V)", "@s.startsWith(@s)", "@s.endsWith(@s)", "@s.includes(@s)", "pattern.test(@s)", "(!@s)"]),
        Symbol {
            letter: 'S',
            leaves: &[
                "text = clip(@s);", "built += @s; if (built.length > 90) built = built.slice(-20);", "record(@s);", "record(@s);",
                "built += text[@j]; if (built.length > 90) built = '';", "record(@s.split(''));", "table.set(@s.slice(0, 1), @V);",
                "{ let s = ''; for (let i = 0; i < 5; i++) s += @s; record(s.length); record(s.slice(-9)); }",
                "{ const s = @s; for (let i = 0; i < s.length && i < 9; i++) z = (z * 31 + s.charCodeAt(i)) | 0; }",
                "record(JSON.stringify({ k: @s, n: @N }));",
            ],
            branches: &["for (y of @s.slice(0, 4)) @B", "switch (@s[0]) { case 'a': @B case 'w': @B break; default: @B }"],
        },
        flat('X', &[
            "text = '\\u20ac' + text;", "text = '';", "text = 'a rope, once it is ' + tick + ' long';", "text = new String('boxed');",
            "text = built.slice(1);", "String.prototype.charCodeAt = () => @D;", "String.prototype[7] = 'p';",
            "String.prototype.slice = function () { @E; return 'cut'; };", "pattern.lastIndex = @P;", "pattern.compile('n', 'g');",
            "RegExp.prototype.exec = () => null;",
        ]),
    ],
};

#[rustfmt::skip]
const COROUTINES: Theme = Theme {
    setup: &[
        "function* produce(x, y, o, a) { let z = 0; for (let i = 0; i < 40; i++) { y = (yield @V) ?? y; @g } return z; }",
        "var running = produce(1, 2, o0, a0); var awaited = Promise.resolve(3);",
        "async function* stream(from) { try { yield from; yield await awaited; } finally { effect(13); } }",
    ],
    state: "0",
    symbols: &[
        flat('g', &["z = @N;", "z += 0.5; x = @V;", "try { yield z++; } catch (error) { caught(error); }", "try { yield @N; } finally { z = @N; }", "if (@C) yield* countdown(z, 1);", "{ const t = { p: @V }; yield z; z = t.p; }"]),
        flat('w', &["@V", "@V", "awaited", "Promise.resolve(@V)", "(async () => @V)()", "{ then(resolve) { resolve(@D); } }", "(@C ? Promise.reject(5) : 0)"]),
        Symbol {
            letter: 'S',
            leaves: &[
                "record(running.next(@V));", "z = running.next().value;", "z = running.next(@N).value;",
                "if (running.next().done) running = produce(@V, @V, @O, @A);", "[x, y] = produce(@V, @V, @O, @A);",
                "record([...countdown(@N, @D)]);", "if (tick === @T) record(running.throw(@D));", "if (tick === @T) record(running.return(@V));",
                "awaited.then((v) => record(@L)).catch(caught);", "Promise.all([@w, @w]).then(record, caught);",
                "(async (k) => { record(k - await (@w)); return @V; })(@N).then(record, caught);",
            ],
            branches: &[
                "{ let left = 4; for (y of produce(@V, @V, @O, @A)) { @B if (!left--) break; } }",
                "{ const it = (function* () { for (let i = 0; i < 3; i++) { x = yield @V; @B } })(); it.next(); record(it.next(@V)); record(it.next(@V)); it.return(); }",
                "for (z of (function* () { try { yield @V; yield* [@V, @V]; } finally @B })()) if (@C) break;",
                "(async () => { for (let i = 0; i < 3; i++) { z = await (@w); @B } record(z); })().catch(caught);",
                "(async () => { try { y = await (@w); @B } catch (error) { caught(error); } finally { record(await y); } })().catch(caught);",
                "(async () => { for await (y of stream(@N)) { @B if (@C) break; } })().catch(caught);",
            ],
        },
        flat('X', &[
            "running.return(1);", "running = countdown(@P, 1);", "running = produce(@P, @P, @G, @R);", "running = [1, 2].values();",
            "produce.prototype.next = () => ({ value: @P, done: true });", "awaited = Promise.resolve(@P);", "awaited.constructor = Object;",
            "Object.getPrototypeOf(produce.prototype).return = () => (effect(14), {});",
            "{ const { then } = Promise.prototype; Promise.prototype.then = function (f, g) { effect(15); return then.call(this, f, g); }; }",
        ]),
    ],
};

#[rustfmt::skip]
const CLASSES: Theme = Theme {
    setup: &[
        "class Point { static made = 0; static #last; #p = @D; q = @D; r; constructor(x, y) { this.x = x; if (y > 2) this.y = y; Point.made++; @c } \
         get p() { return this.#p; } set p(v) { this.#p = v; } #twice(k) { return k * 2; } get #both() { return this.#p - this.q; } \
         step(k) { this.#p -= k; return this.#twice(this.#both); } plus(other) { return new Point(this.x - other.x, this.#p); } \
         static owns(v) { return #p in v; } static peek(v) { return v.#p; } static swap(v) { const old = Point.#last; Point.#last = v; return old; } }",
        "class Pixel extends Point { #tint = [@D]; grow = () => this.#tint[0]++; constructor(x, ...rest) { super(x, ...rest); this.direct = new.target === Pixel; } \
         step(k) { return super.step(k) - this.grow(); } get p() { return super.p; } set p(v) { super.p = v; } }",
        "class Plain extends Point {} function Old(x) { this.x = x; this.q = 1; } Old.prototype.step = function (k) { return this.x -= k; };",
        "var point = new Point(1, 2), Maker = Point;",
    ],
    state: "[point, point.p, Point.made]",
    symbols: &[
        flat('c', &["", "", "this.#p = x;", "if (tick === @T) throw 12;", "if (tick > @T) this.late = x;", "if (tick === @T) return o3;", "if (tick % 9 === 0) g0 = this.q;"]),
        flat('t', &["point", "point", "point", "new Point(@L, @D)", "new Pixel(@L, i)", "new Plain(i, @L)", "new Maker(@L, 3)", "(i & 1 ? point : new Old(i))", "point.plus(point)"]),
        flat('f', &["x", "x", "y", "p", "p", "q", "r", "direct"]),
        branching('V', &["@t.@f", "@t.@f", "Point.peek(@t)", "Point.swap(@V)", "Reflect.construct(Point, [@V], Pixel).@f"]),
        branching('N', &["@t.step(@V)", "@t.step(@N)", "(@t.@f++)", "Point.made"]),
        branching('C', &["Point.owns(@t)", "Point.owns(@O)", "(@t instanceof Pixel)", "(@t instanceof Maker)", "('y' in @t)"]),
        flat('S', &[
            "point = @t;", "@t.@f = @V;", "point.@f @M= @V;", "point.@f ??= @V;", "record(@t);", "z = @t.step(@V);",
            "{ const t = @t; t.@f = @V; if (@C) point = t; z = t.@f; }",
            "{ class Local extends Base { #v = @V; [@C ? 'k' : 'l'] = @V; static s = @V; v() { return this.#v; } } record(new Local(Local.s).v()); }",
        ]),
        flat('X', &[
            "point.@f = @P;", "point.p = @P;", "Maker = Pixel;", "Maker = Old;", "Maker = Point.bind(null, @P);", "point = new Proxy(point, observer);",
            "Object.freeze(point);", "Point.prototype.step = () => @P;", "delete Pixel.prototype.step;", "Object.setPrototypeOf(Pixel, Old);",
            "Object.setPrototypeOf(Plain, Base);", "Old.prototype = shared;", "Point.made = @P;", "point = Object.create(point);",
            "Object.defineProperty(Point.prototype, 'x', { get() { return @D; }, set(v) { @E; }, configurable: true });",
            "Object.defineProperty(Pixel, Symbol.hasInstance, { value: () => (effect(16), true) });",
        ]),
    ],
};

/// Destructuring, spread, and the lists of arguments.
#[rustfmt::skip]
const PATTERNS: Theme = Theme {
    setup: &[
        "function unpack({ a, b = @D, ...others }, [first, , third = a] = [1], ...rest) { return [a, b, others.c, first, third, rest.length]; }",
        "function aliased(p, q) { arguments[0] = q; q = @D; return p - arguments[1] + arguments.length; }",
        "function forward() { return pair.apply(this, arguments); } var source = [1, 2.5, 3];",
    ],
    state: "source",
    symbols: &[
        flat('l', &["source", "source", "@A", "[@L, @D]", "[i]", "[]", "[, @L]", "'ab'", "countdown(i, 1)"]),
        branching('V', &["unpack(@O, @l)[i & 3]", "unpack({ a: @V }, undefined, ...@l)[5]", "[...@l, @V][@I]", "({ a: @V, ...@O, [@C ? 'b' : 'c']: @V }).@K", "(({ a, c = @V }) => a ?? c)(@O)", "((...all) => all[@I])(@V, ...@l)"]),
        branching('N', &["pair(...@l)", "pair(@V, ...@l, @V)", "aliased(@V, @V)", "aliased(@V)", "forward(@V, @V)", "forward(...@l)", "Math.max(...@l)", "new Derived(...@l).m(1)", "Reflect.apply(pair, null, [@V])"]),
        Symbol {
            letter: 'S',
            leaves: &[
                "[x, y] = [y, x];", "[x, y = @V, z] = @l;", "[o3.@K, a0[i & 7]] = @l;", "[a0[0], a0[i & 7]] = [a0[i & 7], a0[0]];",
                "{ const [head, ...tail] = @l; z = head; record(tail); }", "{ const { a: p, ...others } = @O; z = p; record(others); }",
                "{ const { p: [u, v = @V], q: { r } } = { p: @l, q: { r: @V } }; x = u; y = v; z = r; }",
                "({ [@C ? 'a' : 'd']: x = @V, length: y } = @C ? @O : @A);", "record([@V, ...@l, ...@l]);", "record({ ...@O, ...@O, @K: @V });",
                "record(unpack(@O, @l, @V));", "record(Object.assign({ c: @V }, @O));", "source = [...source.slice(-3), @V];",
            ],
            branches: &["for (const [key, value] of Object.entries({ a: @V, b: @V })) { record(key); y = value; @B }", "for ({ a: x, b: y = @D } of [@O, @O]) @B"],
        },
        flat('X', &[
            "source = [@P];", "source.length = 0;", "source = [1, , @P, 4, 5, 6];", "source = new Set([@P, 2]);", "delete source[0];",
            "Object.getPrototypeOf([].values()).return = () => (effect(17), {});", "o3[Symbol.iterator] = @D;",
            "{ const proto = Object.getPrototypeOf([].values()), { next } = proto; proto.next = function () { effect(18); return next.call(this); }; }",
            "Object.defineProperty(o3, 'b', { enumerable: false });",
        ]),
    ],
};

/// No float is read back as integers, since the bits of a stored NaN are left to the engine. `forged` holds NaNs that
/// would pose as other values if they were boxed as they are.
#[rustfmt::skip]
const TYPED_ARRAYS: Theme = Theme {
    setup: &[
        "const memory = new ArrayBuffer(64@m), ints = new @eArray(memory@v), view = new DataView(memory);",
        "const forged = new @hArray(new Int32Array([8, -1, 16, -0x20000, 1, -0x40000, -1, -1, 0, 1, 8, -0x30000]).buffer);",
        "const floats = new @hArray(12); var numbers = new @eArray(9); const big = new BigInt64Array(4);",
    ],
    state: "[ints, floats, numbers, big]",
    symbols: &[
        flat('m', &["", "", ", { maxByteLength: 128 }"]),
        flat('v', &["", "", ", 8", ", 8, 10"]),
        flat('e', &["Int8", "Uint8", "Uint8Clamped", "Int16", "Uint16", "Int32", "Int32", "Uint32"]),
        flat('h', &["Float64", "Float64", "Float32"]),
        flat('b', &["Int8", "Uint8", "Int16", "Uint16", "Int32", "Uint32"]),
        flat('u', &["ints", "ints", "floats", "numbers", "numbers", "a2"]),
        Symbol { letter: 'V', leaves: &["@u[@I]", "@L"], branches: &["forged[i & 7]", "(-forged[i & 3])", "(forged[i & 3] * 1)", "@u[i]", "@u[@N]", "@u.at(@I)", "@u.subarray(@I)[1]"] },
        branching('N', &["@u.length", "@u.byteLength", "(@u[@I] + @u[@I])", "(@u[@I]++)", "view.get@b(@I)", "view.get@b(i, @C)", "Number(big[i & 3] & 255n)", "@u.indexOf(@N)"]),
        Symbol {
            letter: 'S',
            leaves: &[
                "@u[@I] = @N;", "@u[@I] = @V;", "@u[i] = @N;", "@u[@I] @M= @V;", "@u[@I] @W= @V;", "@u[@I] = @u[@I];",
                "{ const k = @I; z = ints[k]; view.set@b(@I, @V, @C); record(ints[k]); }", "@u.fill(@V, @I);", "@u.set([@V, @V], i & 3);",
                "big[i & 3] = big[0] * 3n + BigInt(@V | 0);", "@u.copyWithin(1, @I);", "record(new @eArray([@V, @N]));",
                "for (let i = 0; i < @u.length; i++) z = (z + @u[i]) | 0;", "for (let i = 1; i < 9; i++) @u[i] = @u[i - 1] @M @N;",
            ],
            branches: &["for (let i = 0; i < numbers.length; i++) { @B numbers[i] = @N; }", "for (y of floats.subarray(8)) @B", "for (let i = 0; i < 5; i++) { z = ints[i]; @B }"],
        },
        flat('E', &["memory.transfer()", "memory.resize(12)", "numbers = new Int8Array(2)", "ints[1] = 9"]),
        flat('X', &[
            "memory.transfer();", "memory.resize(16);", "memory.resize(0);", "memory.resize(128);", "numbers.buffer.transfer();",
            "floats.buffer.transfer();", "numbers = new @eArray(3);", "numbers = floats;", "ints.fill(-1);",
            "floats.fill(@P);", "Object.defineProperty(numbers, 'length', { value: 12 });",
        ]),
    ],
};

/// What hoisting and range analysis reason about: bounds, strides, and counters near the ends of int32.
#[rustfmt::skip]
const LOOPS: Theme = Theme {
    setup: &["var size = 4; const grid = [[1, 2, 3, 4], [5, 6, 7, 8], [0.5, 1, 2, 3], [4, 3, 2, 1]], cells = new Array(16).fill(1);"],
    state: "[grid, cells]",
    symbols: &[
        // An index to read from. A store there could make an array endless.
        flat('J', &["i", "i", "i + 1", "i - 1", "i * 2", "i >> 1", "i % 5", "7 - i", "a.length - 1 - i", "i + (x & 3)"]),
        flat('o', &["size", "size", "a.length", "a.length - 1", "a0.length", "(x & 7)", "Math.min(y, 6)", "5"]),
        flat('y', &["z = (z + a[@J]) | 0;", "z -= a[i] * @V;", "record(a[@J]);", "cells[i & 15] = @N;", "if (a[i] > @N) z++;", "z = @O.@K - i;", "if (i === 2 && tick > @T) @E;", "if (i < 8) a[i] = a[@J];"]),
        branching('V', &["grid[i & 3][@J]", "cells[@J]", "grid[x & 3].length"]),
        Symbol {
            letter: 'S',
            leaves: &[
                "for (let i = 0; i < @o; i++) { @y }", "for (let i = 0; i < @o; i++) { @y @y }", "for (let i = 0; i <= @o && i < 12; i++) { @y }",
                "for (let i = @o; i >= 0; i--) { @y }", "for (let i = (@o) - 1; i > -2; i -= 2) { @y }", "for (let i = 0, n = a.length; i < n; i += 3) { @y @y }",
                "for (let i = x & 3; i !== 6; i++) { @y }", "for (let i = 1; i < 20; i *= 2) { @y }", "for (let i = 0; i < 2; i += 0.5) { @y }",
                "{ let i = 0; do { @y } while (++i < @o); record(i); }", "{ let i = a.length; while (i--) { @y if (!(i > -1)) break; } }",
                "for (let j = 0; j < size; j++) for (let i = 0; i < grid[j].length; i++) z -= grid[j][i] * grid[i & 3][j];",
                "for (let j = 0; j < size; j++) for (let i = j; i < size; i++) cells[j * size + i] = @N;",
                "outer: for (let j = 0; j < 3; j++) for (let i = 0; i < @o; i++) { if (@C) continue outer; @y if (i > j + 2) break outer; }",
                "for (let k = 2147483640 + (tick >> 3 & 7), n = 0; n < 4; k++, n++) record(k + n);",
                "for (let k = -2147483647 + (tick < @T ? 9 : 1), n = 0; n < 4; k--, n++) record(-k);",
                "{ let sum = tick; for (let i = 0; i < 5; i++) sum += sum * (tick > @T ? 99 : 1); record(sum); }",
            ],
            branches: &["for (let i = 0; i < @o; i++) { @y @B }", "for (let j = 0; j < 2; j++) { const a = grid[j]; for (let i = 0; i < a.length; i++) @B }"],
        },
        flat('E', &["size = 2", "grid[1].length = 1", "a0.pop()", "grid[0] = a1", "cells.length = 3"]),
        flat('X', &["size = 5;", "size = 0;", "size = 2.5;", "size = '3';", "size = -1;", "grid[2] = [@P];", "grid[1].pop();", "grid.length = 3;", "grid[3] = a2;", "cells[5] = @P;", "a0.length = 0;"]),
    ],
};

/// Cells that escape late or not at all, and young ones that only old ones hold.
#[rustfmt::skip]
const ALLOCATION: Theme = Theme {
    setup: &[
        "var list = null; const ring = new Array(@z).fill(null), holder = { first: null, count: 0 };",
        "function Node(p, next) { this.p = p; this.next = next; } function tree(n, p) { return n ? { next: tree(n - 1, p), p: [p, n] } : null; }",
        "const box = (() => { let held = [0]; return (v) => { const old = held; held = v; return old; }; })();",
    ],
    state: "[list, ring, holder, box(null)]",
    symbols: &[
        flat('z', &["8", "8", "64", "3000"]),
        Symbol {
            letter: 'a',
            leaves: &["{ p: i }", "{ p: @L, next: null }", "[i, @L]", "new Node(i + 0.5, null)", "'cell ' + tick", "new Base(@L)", "[]", "{}"],
            branches: &["{ p: @V, next: @a }", "{ p: @a, q: @a, r: @V }", "[@a, @a]", "[@N, @N, @N]", "new Node(@V, @a)", "new Node(@a, holder.first?.p)", "tree(2, @V)", "(@C ? @a : @a)", "{ p: @a, get next() { return i; } }"],
        },
        branching('V', &["(list?.p === 1)", "list?.next?.p", "ring[i & 7]?.p", "holder.first?.p", "(@a).p", "(@a)[1]"]),
        Symbol {
            letter: 'S',
            leaves: &[
                "list = { p: @V, next: list };", "list = new Node(@a, list);", "ring[tick % ring.length] = @a;", "ring[i & 7] = @a;",
                "holder.first = @a;", "holder['k' + (i & 7)] = @a;", "record(box(@a));", "record(@a);", "if (list) list.p = @a;",
                "if (list?.next) list.next = list.next.next;", "table.set(i & 7, @a);", "o1.d = @a;", "g1 = [@a];",
                "{ const t = { p: @a }, u = { next: t }; t.next = u; z = @N; if (tick > @T) holder.first = u; }",
                "{ const t = { p: 0 }; t.q = @a; t.r = @V; t.s = @a; t.u = @N; t.v = t.q; holder.first = t; }",
                "{ const t = []; for (let i = 0; i < 5; i++) t.push(@a); ring[i & 7] = t; }",
                "{ let t = new Node(0, null); for (let i = 0; i < 4; i++) t = new Node(t.p + @N, @C ? t : null); record(t); }",
                "{ let n = 0; for (let t = list; t && n < 9; t = t.next) n++; record(n); }",
                "{ const t = new Node(@V, null), u = @C ? t : new Node(1, t); u.p = @V; record(t.p); record(t === u); }",
            ],
            branches: &[
                "{ const t = { p: @V, next: @a }; @B t.p = @a; record(t); }", "{ const t = [@V, @a]; try @B finally { record(t[0]); if (@C) box(t); } }",
                "{ let held = @a; const swap = (v) => { record(held); held = v; }; @B swap(@a); if (@C) saved = () => held.p; }",
            ],
        },
        flat('X', &["list = null;", "ring.fill(@P);", "holder.first = @P;", "Node.prototype = { q: 1 };", "Object.freeze(holder);", "new Node(@P, @P).extra = 1;", "Object.defineProperty(Node.prototype, 'p', { set(v) { @E; }, configurable: true });"]),
    ],
};

/// Arithmetic that stays on numbers, and leaves int32 only once it is hot.
#[rustfmt::skip]
const NUMBERS: Theme = Theme {
    setup: &["var edge = 1;"],
    state: "edge",
    symbols: &[
        flat('i', &["2147483647", "2147483646", "(-2147483648)", "1073741824", "46341", "65536", "(-1)", "0", "(-7)", "32"]),
        Symbol {
            letter: 'N',
            leaves: &["edge", "edge", "i", "(i - 20)", "(tick > @T ? @i : 3)", "(x | 0)", "@D", "@i"],
            branches: &[
                "(@N + @N)", "(@N - @N)", "(@N * @N)", "(@N % @N)", "(@N / @N)", "(@N % @D)", "(@N / 4)", "(@N @W @N)", "(@N >>> 0)", "(-@N)",
                "((@N + @N + @N) | 0)", "((@N * @N) >> 0)", "((@N / @N) | 0)", "((@N & 255) * @N)", "((@N >>> 1) + (@N >>> 1))", "(1 / @N)",
                "Math.abs(@N)", "Math.round(@N / 2)", "Math.floor(@N / @N)", "Math.min(@N, @N, @N)", "Math.max(@N, 0)", "((@N & 15) ** 2)",
            ],
        },
        flat('S', &["record(@Z @M @Z);", "record(@Z * @N);", "record(@N);", "record(@N + @N);", "z = @N;", "x = edge + @N;", "record(edge - @N);", "record(edge * @N);", "record(@N @Q @N);", "{ let k = edge; record(k++); record(--k - 1); }"]),
        flat('X', &["edge = @i;", "edge = @i;", "edge = @i;", "edge = -0;", "edge = 0.5;", "edge = NaN;"]),
        flat('U', &["@i, @i, @G, @R"]),
    ],
};

/// The built-in iterators, stepped by loops and by hand while their sources change.
#[rustfmt::skip]
const ITERATORS: Theme = Theme {
    setup: &[
        "var pairs = new Map([[1, 2], [2, 0.5], ['k', 3]]), members = new Set([1, 2, 3]), letters = 'abc', bytes = new Uint8Array([1, 2, 3]);",
        "var walker = @1; const custom = { n: 0, [Symbol.iterator]() { this.n = 0; return this; }, next() { return { done: ++this.n > 3, value: this.n }; } };",
    ],
    state: "[pairs, members, bytes, custom.n]",
    symbols: &[
        flat('1', &["a0.@2()", "a1.@2()", "a2.@2()", "bytes.@2()", "pairs.@2()", "pairs.@2()", "members.@2()", "letters[Symbol.iterator]()"]),
        flat('2', &["keys", "values", "values", "entries"]),
        flat('3', &["@1", "@1", "pairs", "members", "letters", "bytes", "custom", "a.@2()", "(i & 1 ? members : a0)"]),
        // An edit, which a loop could follow for ever.
        flat('4', &["pairs.delete(i & 3);", "pairs.set(tick & 15, i);", "members.delete(tick & 3);", "members.add(tick & 15);", "if (tick === @T) pairs.clear();", "bytes[1]++;", "if (tick > @T) @E;", ""]),
        branching('C', &["walker.next().done", "@1.next().done"]),
        Symbol {
            letter: 'S',
            leaves: &[
                "record(walker.next());", "record(walker.next().value);", "if (walker.next().done) walker = @1;", "@4",
                "{ const it = @1; it.next(); @4 record(it.next()); if (@C) walker = it; }", "{ const [p, q] = @3; record(p); record(q); }",
                "record([...@3]);", "{ let left = 6; for (const item of @3) { if (!left--) break; record(item); @4 } }",
                "{ let left = 6; for (const item of walker) { record(item); @4 if (!left--) break; } }",
                "for (const [k, v] of a.entries()) z = k - v;", "record(Array.from(@3));", "record(@1.drop(1).map((e) => [e]).next());",
            ],
            branches: &["{ let left = 4; for (const item of @3) { if (!left--) break; @B record(item); } }"],
        },
        flat('X', &[
            "letters = 'a\\ud83d\\ude00\\ud800';", "letters = '';", "letters = 'a rope of letters, ' + tick;", "bytes.buffer.transfer();",
            "bytes = new Float64Array([0.5, -0]);", "pairs.clear();", "members = new Set('ab');", "walker = @1;", "walker = custom;",
            "for (let k = 0; k < 20; k++) pairs.set(k, k), members.add(k);", "custom.return = () => (effect(19), {});",
            "custom.next = () => ({ get done() { @E; return true; } });", "Iterator.prototype.return = () => (effect(20), {});",
            "Object.getPrototypeOf(@1).next = () => ({ done: true });", "Map.prototype[Symbol.iterator] = Map.prototype.keys;",
            "String.prototype[Symbol.iterator] = () => countdown(1, 1);",
        ]),
    ],
};

/// Questions about values and their properties, which compiled code answers without calling the built-in.
#[rustfmt::skip]
const REFLECTION: Theme = Theme {
    setup: &["var subject = { a: 1, b: 2, e: 3 }, odd = 1;"],
    state: "subject",
    symbols: &[
        flat('5', &["@V", "@V", "@N", "odd", "odd", "(tick > @T ? @P : i)"]),
        flat('6', &["subject", "subject", "o", "o3", "{ a: i, __proto__: shared }"]),
        branching('V', &["clip(String(@5))", "@R.at(@5)", "@R.at(i - 9)", "'wind\\ud83d\\ude00'.codePointAt(@I)"]),
        branching('N', &["Number(@5)", "Number('' + @5)", "Math.sign(@5)", "Math.min(@5, @5)", "Math.max(@5, @5, @5)", "Math.abs(@5)", "Math.trunc(@5)", "Object.values(@6).length"]),
        branching('C', &[
            "Boolean(@5)", "Number.isNaN(@5)", "Number.isFinite(@5)", "Number.isInteger(@5)", "Number.isSafeInteger(@5)", "isNaN(@5)",
            "isFinite(@5)", "Object.is(@5, @5)", "Array.isArray(@5)", "Array.isArray(a)", "(@6).hasOwnProperty('@K')", "Object.hasOwn(@6, @5)",
            "(typeof @5 === 'object')", "(typeof @5 === 'undefined')", "(@5 === undefined)",
        ]),
        Symbol {
            letter: 'S',
            leaves: &[
                "record(@C);", "record(@C);", "record(@C);", "record(Object.keys(@6));", "record(Object.entries(subject));",
                "{ const t = @6; for (const key in t) if (t.hasOwnProperty(key)) record(t[key]); }",
                "{ const t = { ...@6 }; for (const key in t) { if (@C) delete t.b; record(Object.hasOwn(t, key)); t[key] = @V; } record(t); }",
                "{ const t = {}; for (const key of Object.keys(subject)) t[key] = subject[key]; record(t); }",
            ],
            branches: &["{ const t = { a: @V, b: @V }; for (const key in t) { y = t[key]; @B } }", "switch (typeof @5) { case 'number': @B break; case 'string': @B }"],
        },
        flat('X', &[
            "odd = @P;", "odd = @P;", "odd = @P;", "odd = new Proxy([], {});", "odd = Array.prototype;", "delete subject.a;", "subject[0] = @P;",
            "subject = Object.create(subject);", "subject = [1, 2];", "subject = 'ab';", "Object.prototype.hasOwnProperty = () => true;",
            "Object.defineProperty(subject, 'b', { get() { @E; return 1; }, enumerable: @C });", "Number.isNaN = isNaN;",
        ]),
    ],
};

/// The methods of arrays that call back.
#[rustfmt::skip]
const CALLBACKS: Theme = Theme {
    setup: &["var items = [3, 1, 4, 1, 5], visit = (e, k) => e - k;"],
    state: "items",
    symbols: &[
        flat('7', &["items", "items", "@R", "[@L, i, @D]", "items.map(visit)"]),
        flat('8', &["visit", "(e) => e - @L", "(e, k) => k > 1", "(e, k, all) => e === all[k + 1]", "(e) => @V", "(e) => { if (tick > @T) @E; return e; }"]),
        branching('V', &["@7.find(@8)", "@7.findLast(@8)", "@7.reduce((sum, e) => sum - e)", "@7.reduceRight((sum, e) => sum - e, @V)", "@7.map(@8)[1]"]),
        branching('N', &["@7.findIndex(@8)", "@7.filter(@8).length", "@7.reduce((sum, e, k) => sum + e * k, 0)", "@7.indexOf(@V)"]),
        branching('C', &["@7.some(@8)", "@7.every(@8)", "@7.includes(@V)"]),
        Symbol {
            letter: 'S',
            leaves: &[
                "record(@7.map(@8));", "record(@7.filter(@8));", "@7.forEach((e, k) => { z = e - k; });", "items = items.map(@8);",
                "record(@7.flatMap((e) => [e, i]));", "record([i, 7, tick & 15, 2].sort((p, q) => p - q));", "record(Array.from(@7, (e) => [e]));",
                "@7.forEach(function (e) { record(this === o3); }, o3);",
            ],
            branches: &["@7.forEach((y, z) => @B);"],
        },
        flat('E', &["items.length = 2", "items[1] = 0.5", "delete items[2]", "items[6] = 1"]),
        flat('X', &[
            "items = [];", "items = [, @P, , 1];", "items[0] = @P;", "visit = Math.max.bind(null, 1);", "visit = (e) => { @E; return e; };",
            "items.constructor = { [Symbol.species]: function () { return [7]; } };", "items = (class extends Array {}).of(1, 2);",
            "Array.prototype.map = function () { return [@P]; };", "items = new Int8Array(3);",
        ]),
    ],
};
