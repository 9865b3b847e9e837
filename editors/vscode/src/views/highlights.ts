import { type DecorationRenderOptions, Range, ThemeColor, window } from "vscode";

import type { Words } from "../protocol";

/** The diff editor's own colours, so that every theme fits. */
export function tint(
  colour: `${"inserted" | "removed"}${"Line" | "Text"}`,
  more: DecorationRenderOptions = {},
) {
  return window.createTextEditorDecorationType({
    backgroundColor: new ThemeColor(`diffEditor.${colour}Background`),
    isWholeLine: colour.endsWith("Line"),
    ...more,
  });
}

/** Where `words` of the line `text` are drawn. The server counts code points, VS Code UTF-16 units. */
export function wordRange(words: Words, text: string, row: number, indent = 0): Range {
  const points = /[\ud800-\udfff]/.test(text) ? Array.from(text) : undefined;
  const column = (point: number) => indent + (points ? points.slice(0, point).join("").length : point);
  return new Range(row, column(words.start), row, column(words.end));
}
