//! Every instruction, declared once. Layout, encoding, decoding and the interpreter's table are derived from this list.
//!
//! Registers take 16 bits and all other indices 32, so no instruction needs a wide form. The only backward jump is
//! `Loop`. The *hole* is a value that scripts never see: it marks an uninitialized binding or a missing element.

/// Calls the macro `$then` with the list of all instructions.
#[macro_export]
macro_rules! opcodes {
    ($then:ident) => {
        $then! {
            /// `dst = src`
            Move { dst: Out, src: In },
            /// Sets the registers to `undefined`.
            Clear { registers: Outs },
            LoadNull { dst: Out },
            LoadHole { dst: Out },
            LoadBoolean { dst: Out, value: Flag },
            LoadInt { dst: Out, value: i32 },
            /// Loads a number that is no int32.
            LoadDouble { dst: Out, value: f64 },
            /// Loads a string or BigInt constant, which `slot` keeps once it is made.
            LoadConstant { dst: Out, constant: ConstantId, slot: Slot },

            /// `dst = ` an unmapped `arguments` object. Must be the function's first instruction, because surplus
            /// arguments lie where its locals will.
            NewArguments { dst: Out },
            /// `dst = ` an array of the arguments from `skip` on. Must be the function's first instruction.
            NewRest { dst: Out, skip: u16 },
            /// `dst = new.target`. A function has this exactly if its body `uses_new_target`, once, as its first
            /// instruction after any `NewArguments` or `NewRest`.
            LoadNewTarget { dst: Out },
            /// Turns the receiver of a sloppy function into an object.
            CoerceThis { this: InOut },

            /// `dst = ` a scope record whose `size` variables are all the hole, or else all `undefined`.
            NewScope { dst: Out, parent: In, size: u32, holes: Flag },
            /// `dst = ` a copy of a scope record of `size` variables, for the next iteration of a loop.
            CopyScope { dst: Out, scope: In, size: u32 },
            /// Reads variable `index` of the record `depth` parents above `scope`. A `constant` one never changes once
            /// it is neither the hole nor `undefined`.
            GetScoped { dst: Out, scope: In, depth: u16, index: u32, constant: Flag },
            SetScoped { scope: In, depth: u16, index: u32, value: In },
            /// Reads a binding cell, in which a module keeps an exported variable. The result may be the hole.
            GetCell { dst: Out, cell: In },
            SetCell { cell: In, value: In },
            /// Throws a `ReferenceError` about `name` if `src` is the hole.
            CheckInitialized { src: In, name: ConstantId },
            /// Reads a global variable. If there is none, `typeof` gets `undefined` and all others an error.
            GetGlobal { dst: Out, name: ConstantId, slot: Slot, for_typeof: Flag },
            /// Assigns to a global variable. Its slot is not shared with a `GetGlobal`.
            SetGlobal { value: In, name: ConstantId, slot: Slot },

            Add { dst: Out, left: In, right: In },
            Subtract { dst: Out, left: In, right: In },
            Multiply { dst: Out, left: In, right: In },
            Divide { dst: Out, left: In, right: In },
            Remainder { dst: Out, left: In, right: In },
            Power { dst: Out, left: In, right: In },
            BitAnd { dst: Out, left: In, right: In },
            BitOr { dst: Out, left: In, right: In },
            BitXor { dst: Out, left: In, right: In },
            ShiftLeft { dst: Out, left: In, right: In },
            ShiftRight { dst: Out, left: In, right: In },
            ShiftRightUnsigned { dst: Out, left: In, right: In },
            AddInt { dst: Out, left: In, right: i32 },
            SubtractInt { dst: Out, left: In, right: i32 },
            MultiplyInt { dst: Out, left: In, right: i32 },
            RemainderInt { dst: Out, left: In, right: i32 },
            BitAndInt { dst: Out, left: In, right: i32 },
            BitOrInt { dst: Out, left: In, right: i32 },
            ShiftLeftInt { dst: Out, left: In, right: i32 },
            ShiftRightInt { dst: Out, left: In, right: i32 },
            ShiftRightUnsignedInt { dst: Out, left: In, right: i32 },
            Negate { dst: Out, src: In },
            BitNot { dst: Out, src: In },
            /// `dst = ToNumeric(src) + 1`
            Increment { dst: Out, src: In },
            /// `dst = ToNumeric(src) - 1`
            Decrement { dst: Out, src: In },
            /// Unary plus.
            ToNumber { dst: Out, src: In },
            ToNumeric { dst: Out, src: In },
            ToString { dst: Out, src: In },
            /// Runs `ToPrimitive` on a key that is an object, so that using it twice has its effects once. The key of
            /// an `object` that is null or undefined is left as it is, for the access that follows to fail first.
            ToKey { dst: Out, src: In, object: In },
            /// Like `ToString`, but leaves an int32 for `Concat` to write. An addend is made a primitive as `+` does it.
            ToPart { dst: Out, src: In, is_addend: Flag },
            /// Joins strings and int32s, for a template literal or a sum with a string in it.
            Concat { dst: Out, parts: Ins },
            Not { dst: Out, src: In },
            TypeOf { dst: Out, src: In },

            Less { dst: Out, left: In, right: In },
            LessOrEqual { dst: Out, left: In, right: In },
            Greater { dst: Out, left: In, right: In },
            GreaterOrEqual { dst: Out, left: In, right: In },
            /// `dst = (left == right) == when`
            Equal { dst: Out, left: In, right: In, when: Flag },
            /// `dst = (left === right) == when`
            StrictEqual { dst: Out, left: In, right: In, when: Flag },
            InstanceOf { dst: Out, value: In, constructor: In, cache: Cache },
            /// `dst = key in object`
            HasKeyed { dst: Out, object: In, key: In, cache: Cache },

            /// Jumps forward.
            Goto { target: Jump },
            /// Jumps back to a loop's start, after polling. Hot loops enter compiled code here, which `slot` keeps.
            Loop { target: Jump, slot: Slot },
            /// Each conditional jump is taken if its test comes out as `when`.
            JumpIfTruthy { src: In, when: Flag, target: Jump },
            JumpIfNullish { src: In, when: Flag, target: Jump },
            JumpIfUndefined { src: In, when: Flag, target: Jump },
            JumpIfNull { src: In, when: Flag, target: Jump },
            JumpIfHole { src: In, when: Flag, target: Jump },
            /// Tests for an object, callable or not.
            JumpIfObject { src: In, when: Flag, target: Jump },
            JumpIfType { src: In, name: TypeName, when: Flag, target: Jump },
            JumpIfLess { left: In, right: In, when: Flag, target: Jump },
            JumpIfLessOrEqual { left: In, right: In, when: Flag, target: Jump },
            JumpIfGreater { left: In, right: In, when: Flag, target: Jump },
            JumpIfGreaterOrEqual { left: In, right: In, when: Flag, target: Jump },
            JumpIfEqual { left: In, right: In, when: Flag, target: Jump },
            JumpIfStrictEqual { left: In, right: In, when: Flag, target: Jump },
            JumpIfLessInt { left: In, right: i32, when: Flag, target: Jump },
            JumpIfLessOrEqualInt { left: In, right: i32, when: Flag, target: Jump },
            JumpIfGreaterInt { left: In, right: i32, when: Flag, target: Jump },
            JumpIfGreaterOrEqualInt { left: In, right: i32, when: Flag, target: Jump },
            JumpIfEqualInt { left: In, right: i32, when: Flag, target: Jump },
            JumpIfStrictEqualInt { left: In, right: i32, when: Flag, target: Jump },
            /// Tests `src === constant`, a string. The slot is as for `LoadConstant`.
            JumpIfString { src: In, constant: ConstantId, slot: Slot, when: Flag, target: Jump },
            /// If `src` is a number equal to `first + i` for an `i` below `count`, goes to the `i`th of the `count`
            /// `Goto` instructions that follow; otherwise to `target`.
            Switch { src: In, first: i32, count: u32, target: Jump },

            /// `dst = object.name`. No name operand is an array index.
            GetNamed { dst: Out, object: In, name: ConstantId, cache: Cache },
            /// `dst = object.length`
            GetLength { dst: Out, object: In, cache: Cache },
            /// `dst = object.name`, where a getter sees `receiver`: `super.name`.
            GetNamedFor { dst: Out, object: In, receiver: In, name: ConstantId, cache: Cache },
            /// `object.name = value`, as strict as the function is.
            SetNamed { object: In, value: In, name: ConstantId, cache: Cache },
            /// `CreateDataPropertyOrThrow(object, name, value)`, for literals and class fields.
            DefineNamed { object: In, value: In, name: ConstantId, cache: Cache },
            GetKeyed { dst: Out, object: In, key: In, cache: Cache },
            SetKeyed { object: In, key: In, value: In, cache: Cache },
            DefineKeyed { object: In, key: In, value: In, cache: Cache },
            /// Reads the own property under a private symbol, or throws. A brand check is a read of the class's brand.
            GetPrivate { dst: Out, object: In, key: In, cache: Cache },
            SetPrivate { object: In, key: In, value: In, cache: Cache },
            /// Adds a property under a private symbol, or throws if the object has it.
            DefinePrivate { object: In, key: In, value: In, cache: Cache },
            /// `dst = delete object[key]`, as strict as the function is.
            Delete { dst: Out, object: In, key: In },
            /// The prototype of an ordinary object: a method's home, or a derived constructor.
            GetPrototype { dst: Out, object: In, cache: Cache },

            /// `dst = ` an object with `values` under the distinct names `keys` (at most 64, no array index), and room
            /// for `spare` more properties.
            NewObject { dst: Out, keys: ConstantId, values: Ins, spare: u16, cache: Cache },
            /// `dst = { ...src }`
            CloneObject { dst: Out, src: In, cache: Cache },
            /// `dst = [values]`, which may include holes.
            NewArray { dst: Out, values: Ins },
            /// Appends a value or a hole to an array literal under construction.
            Append { array: In, value: In },
            /// Appends all that an iterable yields.
            AppendSpread { array: In, iterable: In },
            /// `dst = ` a closure over `scope`. Its slot is shared by all instructions that name the function.
            NewClosure { dst: Out, scope: In, function: FunctionId, slot: Slot },

            /// `dst = callee.call(this)`. Arguments are copied to the new frame, so they can be any registers.
            Call0 { dst: Out, callee: In, this: In, cache: Cache },
            Call1 { dst: Out, callee: In, this: In, cache: Cache, first: In },
            Call2 { dst: Out, callee: In, this: In, cache: Cache, first: In, second: In },
            Call3 { dst: Out, callee: In, this: In, cache: Cache, first: In, second: In, third: In },
            Call { dst: Out, callee: In, this: In, cache: Cache, arguments: Ins },
            /// Calls with the elements of an array that was built for the purpose.
            CallSpread { dst: Out, callee: In, this: In, cache: Cache, arguments: In },
            /// `dst = new callee(arguments)`. The caller makes `this` for a base constructor, and takes it as the result
            /// unless an object is returned. A derived constructor's own code ensures that it returns an object.
            Construct { dst: Out, callee: In, new_target: In, cache: Cache, arguments: Ins },
            ConstructSpread { dst: Out, callee: In, new_target: In, cache: Cache, arguments: In },
            /// Calls one of the operations that are too rare to have an instruction.
            CallRuntime { dst: Out, function: RuntimeFunction, arguments: Ins },
            Return { src: In },
            Throw { src: In },

            /// Jumps if `iterable` is an array whose iteration is untouched. `iterator` is then the array itself and
            /// `next` an int32 index; otherwise both are `iterable`.
            IteratorOpen { iterator: Out, next: Out, iterable: In, opened: Jump },
            /// `dst = iterable[Symbol.iterator]`, which must be callable.
            GetIteratorMethod { dst: Out, iterable: In, cache: Cache },
            /// `dst = iterator.next`, or `undefined` if that is not callable. The iterator must be an object.
            GetNextMethod { dst: Out, iterator: In, cache: Cache },
            /// `dst = IteratorStepValue(iterator)`. When it is done, `dst = undefined` and the jump is taken. A loop
            /// expects that, and a pattern does not.
            IteratorStep { dst: Out, iterator: In, next: InOut, in_loop: Flag, cache: Cache, done: Jump },
            /// Tests whether an iterator's `next` is written in JavaScript. A `for`-`of` loop then spells the protocol
            /// out in calls and loads, which can be cached and inlined.
            JumpIfScripted { next: In, when: Flag, target: Jump },
            /// `IteratorClose(iterator)`. If `quiet`, an exception is on its way and the outcome is ignored.
            IteratorClose { iterator: In, next: In, quiet: Flag },
            /// Starts `for (… in src)`: `object = ToObject(src)`, its enumerable keys (none for null or undefined), and
            /// `index = 0`.
            ForInOpen { object: Out, keys: Out, index: Out, src: In },
            /// `dst = ` the next key that the object still has. When there is none, `dst = undefined` and the jump is taken.
            ForInStep { dst: Out, object: In, keys: In, index: InOut, done: Jump },

            /// `dst = ` the running function's generator, async generator or async-function state.
            NewCoroutine { dst: Out },
            /// Saves the registers listed by the constant `live` in the coroutine and returns `value`. On resumption
            /// they are back (with `CALLEE` and `SCOPE`, but `THIS` only if listed), `received` holds what was sent,
            /// and `mode` is 0 for next, 1 for throw or 2 for return. `slot` keeps compiled code that resumes here.
            Suspend {
                received: Out, mode: Out, coroutine: In, value: In, reason: Suspension, live: ConstantId, slot: Slot
            },
        }
    };
}
