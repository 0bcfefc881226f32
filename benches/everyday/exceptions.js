// Throwing errors through two frames and a `finally`.
function validate(value) {
  if (value % 2) throw new RangeError("odd value " + value);
  return value & 7;
}

function prepare(n) {
  return () => {
    let sum = 0;
    const guarded = (value) => {
      try { return validate(value); } finally { sum++; }
    };
    for (let i = 0; i < n; i++) {
      try { sum = guarded(i) + sum; } catch (error) { sum += error.message.length; }
    }
    return sum;
  };
}

measureSizes(prepare, { small: [20, 161], large: [20_000, 194445] });
