// Prompts, names and paths come from strangers. Each reaches the screen through `plain` or `markdown`.

const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;
const ZERO_WIDTH_SPACE = "\u200b";

/** One line for labels and notifications, which would otherwise draw `$(icon)` and `[link](command:…)`. */
export function plain(text: string, limit = 200): string {
  return oneLine(text, limit).replace(/([$\]])\(/g, `$1${ZERO_WIDTH_SPACE}(`);
}

/** One paragraph of Markdown that renders as `text`. */
export function markdown(text: string, limit = 200): string {
  return plain(text, limit).replace(/[!-/:-@[-`{-~]/g, "\\$&");
}

/** A fenced block that no line inside it can close. */
export function codeBlock(lines: string[], language: string): string {
  const code = lines.join("\n");
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `\n${fence}${language}\n${code}\n${fence}\n`;
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

export function dotted(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

export function age(time: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${count(Math.floor(minutes / 60), "hour")} ago`;
  return `${count(Math.floor(minutes / (24 * 60)), "day")} ago`;
}

/** Such as `5m`, for rows with little room. */
export function shortAge(time: string): string {
  return age(time).replace(/^just |(?<=\d) (\w).*/g, "$1");
}

function oneLine(text: string, limit: number): string {
  const spaced = text.replace(/[ \t\r\n]+/g, " ").trim();
  const cut = spaced.length > limit ? `${spaced.slice(0, limit - 1).replace(/\p{Cs}$/u, "")}…` : spaced;
  return cut.replace(UNPRINTABLE, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x100
      ? `\\x${code.toString(16).padStart(2, "0")}`
      : `\\u${code.toString(16).padStart(4, "0")}`;
  });
}
