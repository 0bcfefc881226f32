// Splitting lines and fields, with trimming and a change of case.
function prepare(n) {
  const text = tabulate(n, (i) => `${i}, Name${i} ,${scramble(i)}`).join("\n");
  return () => {
    let sum = 0;
    for (const line of text.split("\n")) {
      const fields = line.split(",");
      sum += fields[1].trim().toLowerCase().length + (Number(fields[2]) & 15);
    }
    return sum;
  };
}

measureSizes(prepare, { small: [20, 239], large: [20_000, 319220] });
