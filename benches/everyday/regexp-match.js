// Matching the lines of a log.
function prepare(n) {
  const lines = tabulate(n, (i) => `10.0.${i & 255}.7 "${i % 4 ? "GET" : "POST"} /page/${scramble(i)}" ${200 + (i % 3)}`);
  const entry = /^(\d+(?:\.\d+){3}) "(GET|POST) ([^"]*)" (?<status>\d{3})$/;
  return () => {
    let sum = 0;
    for (const line of lines) {
      const match = entry.exec(line);
      if (/7$/.test(match[3])) sum += Number(match.groups.status);
    }
    return sum;
  };
}

measureSizes(prepare, { small: [20, 1204], large: [20_000, 420878] });
