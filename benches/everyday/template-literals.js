// Plain and tagged templates.
function prepare(n) {
  const measureParts = (strings, ...values) => strings[0].length + values.length;
  return () => {
    let sum = 0;
    for (let i = 0; i < n; i++) {
      const row = `<li id="${i}" class="${i % 2 ? "odd" : "even"}">${i * 3}</li>`;
      sum += row.length + row.charCodeAt(9) + measureParts`row ${i} of ${n}`;
    }
    return sum;
  };
}

measureSizes(prepare, { small: [100, 8867], large: [100_000, 9651665] });
