// Formats, parses and compares four years of local dates.
import { addMonths, differenceInBusinessDays, eachDayOfInterval, format, formatDistance, parse } from "date-fns";
import { digest } from "../drivers/digest.js";

const start = new Date(2020, 0, 1);
const lines = eachDayOfInterval({ start, end: new Date(2023, 11, 31) }).map((day) => {
  const text = format(addMonths(day, 1), "EEEE, do MMMM yyyy");
  const parsed = parse(text, "EEEE, do MMMM yyyy", start);
  return [text, format(parsed, "RRRR-'W'II QQQ"), formatDistance(parsed, start), differenceInBusinessDays(parsed, start)];
});
console.log(lines.slice(28, 32).join("\n"));
console.log(digest(lines.join("\n")));
