import type { TopicWord } from "./types";

const CHIP_PADDING_PX = 15.5; // including the gap after the chip
const MARK_WIDTH_PX = 13;
const MAX_CHIP_WIDTH_PX = 164;
const COUNTER_WIDTH_PX = 34;
const MIN_WORD_COUNT = 3;
const EXTRA_LINE_COUNT = 2; // by which a row may grow to show user-assigned words
const canvasContext = document.createElement("canvas").getContext("2d");

export const isAssigned = ([, , mark]: TopicWord) => mark === "placed" || mark === "pending";

function countLines(chipWidths: number[], lineWidth: number) {
  let [lineCount, usedWidth] = [0, Infinity];
  for (const chipWidth of chipWidths) {
    if (usedWidth + chipWidth > lineWidth) [lineCount, usedWidth] = [lineCount + 1, 0];
    usedWidth += chipWidth;
  }
  return lineCount;
}

interface RowLayout {
  width: number;
  lineCount: number;
  font: string;
  hasCounter: boolean; // whether a counter follows the words
}

/** The words that fit in the row, in order. The first MIN_WORD_COUNT and user-assigned words have priority. */
export function selectVisibleWords(words: TopicWord[], { width, lineCount, font, hasCounter }: RowLayout) {
  if (!width || !canvasContext) return words;
  canvasContext.font = font;
  const measureChip = ([word, , mark]: TopicWord) =>
    Math.min(canvasContext.measureText(word).width + CHIP_PADDING_PX + (mark ? MARK_WIDTH_PX : 0), MAX_CHIP_WIDTH_PX);
  const chipWidths = new Map(words.map((entry) => [entry, measureChip(entry)]));
  const required = new Set(words.filter((entry, index) => isAssigned(entry) || index < MIN_WORD_COUNT));
  const visible = new Set<TopicWord>();
  const listVisible = () => words.filter((entry) => visible.has(entry));
  for (const entry of new Set([...required, ...words])) {
    visible.add(entry);
    const widths = listVisible().map((each) => chipWidths.get(each)!);
    if (hasCounter) widths.push(COUNTER_WIDTH_PX);
    if (countLines(widths, width) > lineCount + (required.has(entry) ? EXTRA_LINE_COUNT : 0)) {
      visible.delete(entry);
      break;
    }
  }
  return listVisible();
}
