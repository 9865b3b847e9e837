import { type QuickPick, type QuickPickItem, QuickPickItemKind, window } from "vscode";

import { explain } from "../errors";
import { plain } from "../text";

const LINES_PER_ROW = 1.2;

/** An item with no `value` is there to be read or previewed, and cannot be chosen. */
export interface Choice<Value> extends QuickPickItem {
  value?: Value;
  /** Is given the number of editor lines that the picker may hide. */
  onHighlight?: (covered: number) => void;
}

/** Choosing an item with a `longerList` replaces the list with that. The search and the place are kept. */
export interface PagedChoice<Value> extends Choice<Value> {
  longerList?: () => Promise<PagedChoice<Value>[]>;
}

/** A picker that stays open while the person scrolls its preview. Undefined if they dismiss it. */
export function pick<Value>(
  title: string,
  placeholder: string,
  items: PagedChoice<Value>[],
): Promise<Value | undefined> {
  const picker = window.createQuickPick<PagedChoice<Value>>();
  Object.assign(picker, {
    title,
    placeholder,
    ignoreFocusOut: true,
    matchOnDescription: true,
    matchOnDetail: true,
  });
  return new Promise<Value | undefined>((resolve, reject) => {
    picker.onDidChangeActive(([item]) => item?.onHighlight?.(linesCovered(picker.items)));
    picker.onDidAccept(() => {
      const [item] = picker.selectedItems;
      if (item?.value !== undefined) resolve(item.value);
      else if (item?.longerList && !picker.busy) lengthen(picker, item.longerList).catch(reject);
    });
    picker.onDidHide(() => resolve(undefined));
    picker.items = items;
    picker.show();
  }).finally(() => picker.dispose());
}

/** Asks for a text and gives it to `use`. If that fails, the box stays open with the text and the reason. */
export function askUntilAccepted<Result>(
  title: string,
  prompt: string,
  use: (text: string) => Promise<Result>,
): Promise<Result | undefined> {
  const box = Object.assign(window.createInputBox(), { title, prompt });
  return new Promise<Result | undefined>((resolve) => {
    let attempt: Promise<Result> | undefined;
    box.onDidChangeValue(() => (box.validationMessage = undefined));
    box.onDidAccept(() => {
      if (box.busy || !box.value) return;
      box.busy = true;
      attempt = use(box.value);
      attempt.then(resolve, (error: unknown) => {
        attempt = undefined;
        Object.assign(box, { busy: false, validationMessage: plain(explain(error), 500) });
      });
    });
    box.onDidHide(() => resolve(attempt));
    box.show();
  }).finally(() => box.dispose());
}

export function section<Value>(label: string, items: Choice<Value>[]): Choice<Value>[] {
  return items.length ? [{ label, kind: QuickPickItemKind.Separator }, ...items] : [];
}

async function lengthen<Item extends QuickPickItem>(picker: QuickPick<Item>, load: () => Promise<Item[]>) {
  const known = new Set(picker.items.map(({ label }) => label));
  picker.busy = true;
  picker.items = await load();
  picker.busy = false;
  if (!picker.value) picker.activeItems = picker.items.filter(({ label }) => !known.has(label)).slice(0, 1);
}

function linesCovered(items: readonly QuickPickItem[]): number {
  const rows = items.reduce((sum, item) => sum + (item.detail ? 2 : item.kind ? 0 : 1), 0);
  return Math.ceil(rows * LINES_PER_ROW) + 1;
}
