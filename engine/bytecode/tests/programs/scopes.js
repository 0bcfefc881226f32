function closures(list) {
  for (let i = 0; i < 3; i++) list.push(() => i + late + late);
  const late = 1;
}
function dynamic(object) {
  with (object) x = 1;
}
function mapped(a) {
  arguments[0] = 1;
  return a;
}
