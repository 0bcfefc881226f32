//! The grammar of generated programs. In a template, `@` and a character stand for a symbol; `@B` is a block of
//! statements, `@F` a call of an earlier function and `@T` a tick. [`themes`](crate::themes) adds templates to the symbols.
//!
//! Generated code sees the names of `prelude.js`, and its own `x`, `y`, `z` (values), `o` (an object), `a` (an array)
//! and `i` (the innermost counter, never assigned). Programs end, and stay small, because:
//! - a loop has a fixed count or walks an array, and no array that it walks grows past 32 elements;
//! - functions call only earlier ones, and code that runs implicitly (`@E`) runs no other code;
//! - a sum that may be a string is clipped or used up, and no BigInt outlives its expression.
//!
//! Nothing here is left to the implementation by the specification, so any engine can serve as a reference.

pub struct Symbol {
    pub letter: char,
    /// Templates that nest no deeper.
    pub leaves: &'static [&'static str],
    pub branches: &'static [&'static str],
}

pub const fn flat(letter: char, leaves: &'static [&'static str]) -> Symbol {
    Symbol { letter, leaves, branches: &[] }
}

#[rustfmt::skip]
pub const SYMBOLS: &[Symbol] = &[
    // A variable.
    flat('L', &["x", "x", "y", "y", "z", "z", "g0", "g1"]),
    // An object, and a global that holds one and can be assigned.
    flat('O', &["o", "o", "o", "o0", "o1", "o2", "o3"]),
    flat('G', &["o0", "o1", "o2"]),
    // An array or typed array, and an array.
    flat('A', &["a", "a", "a", "a0", "a1", "a2"]),
    flat('R', &["a0", "a1"]),
    // A key and an index.
    flat('K', &["a", "a", "b", "b", "c", "d"]),
    flat('I', &["i & 7", "i & 7", "i & 3", "0", "2", "x & 7", "tick & 7", "z & 15", "(i & 7) - 1"]),
    // An ordinary number.
    flat('D', &["0", "1", "1", "2", "3", "5", "7", "31", "255", "(-1)", "(-4)", "0.5", "1000003", "1073741823"]),
    // An arithmetic, a bitwise and a relational operator.
    flat('M', &["-", "-", "*", "*", "/", "%"]),
    flat('W', &["&", "|", "^", "<<", ">>", ">>>"]),
    flat('Q', &["<", "<=", ">", ">=", "===", "!==", "==", "!="]),
    // A value that code optimized for ordinary numbers does not expect.
    flat('P', &[
        "2147483647", "2147483647", "(-2147483648)", "(-2147483648)", "2147483648", "4294967295", "65536", "(-0)",
        "(-0)", "0", "(-1)", "0.1", "(-0.5)", "NaN", "Infinity", "1e21", "9007199254740992", "5e-324", "undefined",
        "null", "true", "'7'", "''", "'te\\u20act'", "Symbol.iterator", "[1]",
        "({ valueOf() { @E; return @D; } })",
        "({ valueOf() { @E; return @D; } })",
        "({ [Symbol.toPrimitive](hint) { @E; return hint; } })",
    ]),
    // What a getter or a conversion does behind its caller's back.
    flat('E', &[
        "effect(5)", "effect(6)", "g0 = 0.25", "g1 = effect(7)", "a0.length = 2", "a1.length = 0", "delete o0.a",
        "delete o1.b", "delete o3.c", "delete shared.c", "buffer.resize(8)", "buffer.transfer()",
        "helper = (k) => k * 0.5", "if (tick % 3 === 0) throw 11",
    ]),
    // A number.
    Symbol {
        letter: 'N',
        leaves: &["i", "@D", "@D", "(@L | 0)", "(+@L)", "(@L - 1)", "(@T - tick)"],
        branches: &[
            "(@N + @N)", "(@N + @N)", "(@V @M @V)", "(@V @M @V)", "(@V @M @D)", "(@V @W @V)", "(@V @W @D)",
            "((@V + @V) | 0)", "((@V * @V) | 0)", "((@V / @V) | 0)", "((@V >>> 0) + @N)", "(-@V)", "(~@V)", "(@L++)",
            "(--@L)", "(@O.@K++)", "@A.length", "Math.abs(@V)", "Math.floor(@V)", "Math.ceil(@V)", "Math.round(@V)",
            "Math.trunc(@V)", "Math.sign(@V)", "Math.fround(@V)", "Math.clz32(@V)", "Math.sqrt(@V)",
            "Math.min(@N, @N)", "Math.max(@N, @N)", "Math.imul(@V, @V)", "('' + @V).length",
            "('windlass' + @V).charCodeAt(@I)", "Number(BigInt.asIntN(16, BigInt(@V | 0) * 77n))",
            "@O.m(@V)", "@O.m(@V)", "helper(@V)", "helper(@V)", "pair(@V)", "pair(@V, @V, @V)",
            "pair.call(null, @V, @V)", "pair.apply(null, [@V, @V])", "pair(...[@V, @V])", "pair.bind(null, @V)(@V)",
            "new Derived(@V).m(@V)", "@R.indexOf(@V)", "Object.keys(@O).length",
            "@R.slice(0, 3).map((e) => e - @L).reduce((sum, e) => sum + e, 0)",
        ],
    },
    // Any value.
    Symbol {
        letter: 'V',
        leaves: &["@L", "@L", "@L", "i", "@D", "@O.@K", "@O.@K", "@A[@I]"],
        branches: &[
            "@N", "@N", "@N", "@N", "@N", "@N", "@F", "@F", "clip(@V + @V)", "clip(@V + @V)", "(@C ? @V : @V)",
            "(@V || @V)", "(@V && @V)", "(@V ?? @V)", "(@L = @V)", "record(@V)", "@O[@C ? 'a' : 'c']",
            "@O.link?.items[0]", "({ p: @V, q: @V }).p", "[@V, @V][i & 1]", "({ ...@O, b: @V }).@K", "saved()",
            "(() => @V)()", "table.get(@V)", "new Base(@V).@K", "@R.at(-1)",
        ],
    },
    // A condition.
    Symbol {
        letter: 'C',
        leaves: &["(i & 1)", "(i < 2)", "(i > 30)", "(tick % 7 === 0)", "(@L @Q @D)"],
        branches: &[
            "(@V @Q @V)", "(@V @Q @V)", "(@N @Q @N)", "(!@V)", "(@C && @C)", "(@C || @C)", "(@V == null)",
            "(typeof @V === 'number')", "('@K' in @O)", "((@I) in @A)", "(@O instanceof Base)",
            "Object.is(@V, -0)", "Number.isInteger(@V)", "Object.hasOwn(@O, '@K')", "@R.includes(@V)",
        ],
    },
    // A statement.
    Symbol {
        letter: 'S',
        leaves: &[
            "@L = @N;", "@L = @N;", "@L = @V;", "@L @M= @V;", "@L @W= @V;", "z = clip(z + @V);", "record(@V);",
            "record(@N);", "record(@C);", "record(@F);", "@O.@K = @N;", "@O.@K = @V;", "@O.@K @M= @V;", "@A[@I] = @N;",
            "@A[@I] = @V;", "@A[i & 7] @W= @V;", "if (a0.length < 30) a0.push(@L);", "if (a1.length > 8) z = a1.pop();",
            "@O.link = { items: [@V], previous: @O.link?.items };", "[x, y = @D] = [@V, @V];", "[x, z] = @A;",
            "({ a: x, d: y = @D } = @O);", "saved = () => @L;", "table.set(@I, @V);", "o = @C ? @O : @O;",
            "{ const t = { p: @V, q: @V }; t.p = @V; if (@C) saved = () => t.p; z = t.q; }",
            "for (const key in { ...@O }) record(key);", "if (tick === @T) @X", "if (tick === @T) @X",
            "if (tick === @T) @X", "if (tick === @T) throw @V;", "if (tick === @T) return @V;",
            "if (tick > @T) @L = @P;", "record(@Z @M @Z);", "record(@V); @0 record(@V);", "@0 record(@N);",
        ],
        branches: &[
            "if (@C) @B", "if (@C) @B else @B", "if (@C) @B else @B", "if (tick > @T) @B",
            "for (let i = 0; i < 4; i++) @B", "for (let i = 7; i >= 0; i--) @B",
            "for (let i = 0; i < a.length; i++) @B", "for (let i = 2147483645; i < 2147483650; i++) @B",
            "for (let i = 0; i < 6; i++) { if (@C) continue; @B if (@C) break; }",
            "for (let i = 0; i < 3; i++) { saved = () => i - x; @B }", "for (z of @A) @B",
            "for (y of countdown(@N, @D)) { @B if (@C) break; }", "@R.forEach((y, i) => @B);",
            "for (z of (function* () { yield @V; @B yield @V; })()) record(z);",
            "try @B catch (error) { caught(error); @B }", "try @B finally @B",
            "try { @B if (@C) throw @V; } catch (error) { caught(error); }",
            "for (let i = 0; i < 3; i++) try { @B if (@C) break; } finally @B",
            "switch (@V & 3) { case 0: @B case 1: @B break; default: @B }", "(() => @B)();",
            "switch (@V) { case 0: z = 4; case 1: case 2: @B break; case 3: z = 5; break; case 7: case -1: z = 6; break; case 31: @B }",
            "{ const k = @N; if (k === 1 || k === 2) z = 4; else if (k === 255) @B else if (k === 0) z = 5; else if (k === 5) z = 6; else @B }",
            "(async () => { @B z = await z; record(z); })().catch(caught);",
        ],
    },
    // A statement that breaks an assumption.
    flat('X', &[
        "@L = @P;", "g0 = @P;", "g1 = @P;", "@O.@K = @P;", "@O.@K = @P;", "@O.@K = @P;", "@A[@I] = @P;", "@A[@I] = @P;",
        "delete @O.@K;", "@O.extra = 1;", "Object.freeze(@G);", "Object.preventExtensions(@O);", "shared.@K = @P;",
        "Object.defineProperty(@O, '@K', { get() { @E; return @D; }, set(v) { @E; }, configurable: true });",
        "Object.defineProperty(@O, '@K', { value: @P, writable: false });",
        "Object.defineProperty(shared, '@K', { get() { @E; return @P; }, configurable: true });",
        "Object.defineProperty(Base.prototype, '@K', { get() { return @P; }, set(v) { @E; }, configurable: true });",
        "Object.setPrototypeOf(@O, { c: @P, d: 1, m(k) { return k * 3; } });", "Object.setPrototypeOf(@O, shared);",
        "Object.setPrototypeOf(Derived.prototype, shared);", "Object.prototype.c = @D;",
        "Base.prototype.m = function (k) { @E; return k * 0.5; };", "delete Derived.prototype.m;",
        "shared.m = (k) => -k;", "@O.m = (k) => k | 1;", "helper = (k) => k * @D;", "Math.abs = (k) => k - 1;",
        "pair = (k) => -k;", "@G = { b: @P, a: @D, __proto__: shared };", "@G = new Derived(@P);",
        "@G = new Proxy({ __proto__: shared, a: 1, b: @P }, observer);", "@G = Object.create(o3);",
        "for (let k = 0; k < 40; k++) o3['key' + k] = k;", "delete @R[@I];", "@R.length = 3;", "@R[20] = @P;",
        "@R = [@P, , @P, 4];", "Object.freeze(@R);", "Array.prototype[2] = @D;", "Object.prototype[9] = @D;",
        "Object.defineProperty(@R, 1, { get() { @E; return @D; }, configurable: true });",
        "@R[Symbol.iterator] = () => countdown(9, 2);",
        "Array.prototype[Symbol.iterator] = function* () { effect(8); yield* this.values(); };",
        "buffer.resize(16);", "buffer.resize(64);", "buffer.transfer();",
    ]),
    // The same, in a call that compiled code cannot look into and must return from.
    flat('0', &[
        "'a'.replace('a', function drive() { let x, y, z, i = 1, o = @G, a = @R; if (tick === @T) @X });",
        "'a'.replace('a', function drive() { if (tick === @T) g0 = g1 = o0.a = o1.a = o2.a = o3.c = shared.c = @P; });",
    ]),
    // An int32 that is zero or changes its sign only once the code is hot.
    flat('Z', &["(@T - tick)", "(tick - @T)", "(tick < @T ? 2 : 0)", "(-1 - i)", "(-3)", "(tick < @T ? 1 : -1)"]),
    // A typed array to pass for `a`.
    flat('Y', &["new Float64Array(8)", "new Float32Array(8)", "new Uint32Array(8)", "new Uint8ClampedArray(8)"]),
    // The arguments of a call while the callee warms up, and once it is hot.
    flat('H', &["i, @D, @G, @R", "i, tick, @G, @R", "@D, i, o3, a2", "i + 0.5, @D, @G, @R", "i, 3, i & 1 ? @G : @G, @R"]),
    flat('U', &[
        "@P, @D, @G, @R", "i, @P, @G, @R", "@P, @P, @G, @R", "i, 1, { c: @P, __proto__: shared }, @R",
        "i, 2, @G, [@P, @P]", "@P, i, @G, @Y", "i, 1, new Proxy(o3, observer), new Proxy(a0, observer)",
        "i, 1, { ['key' + (i & 7)]: 0, ...o3 }, a2", "i, 1, @P, @R",
    ]),
];
