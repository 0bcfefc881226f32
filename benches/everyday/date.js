// Making, reading, formatting and parsing dates.
function prepare(n) {
  return () => {
    let sum = 0;
    for (let i = 0; i < n; i++) {
      const date = new Date(Date.UTC(2000, 0, 1 + i, i % 24));
      date.setUTCMonth(date.getUTCMonth() + 1);
      sum += date.getUTCDay() + new Date(date.toISOString()).getUTCFullYear();
    }
    return sum;
  };
}

measureSizes(prepare, { small: [10, 20030], large: [10_000, 20162763] });
