import { type QuickPickItem, QuickPickItemKind, window } from "vscode";

const LINES_PER_ROW = 1.2;

/** An item with no `value` is there to be read or previewed, and cannot be chosen. */
export interface Choice<Value> extends QuickPickItem {
  value?: Value;
  /** Is given the number of editor lines that the picker may hide. */
  onHighlight?: (covered: number) => void;
}

/** A picker that stays open while the person scrolls its preview. Undefined if they dismiss it. */
export function pick<Value>(
  title: string,
  placeholder: string,
  items: Choice<Value>[],
): Promise<Value | undefined> {
  const picker = window.createQuickPick<Choice<Value>>();
  Object.assign(picker, {
    title,
    placeholder,
    ignoreFocusOut: true,
    matchOnDescription: true,
    matchOnDetail: true,
  });
  const rows = items.reduce((sum, item) => sum + (item.detail ? 2 : item.kind ? 0 : 1), 0);
  return new Promise((resolve) => {
    picker.onDidChangeActive(([item]) => item?.onHighlight?.(Math.ceil(rows * LINES_PER_ROW) + 1));
    picker.onDidAccept(() => {
      const value = picker.selectedItems[0]?.value;
      if (value === undefined) return;
      resolve(value);
      picker.dispose();
    });
    picker.onDidHide(() => {
      resolve(undefined);
      picker.dispose();
    });
    picker.items = items;
    picker.show();
  });
}

export function section<Value>(label: string, items: Choice<Value>[]): Choice<Value>[] {
  return items.length ? [{ label, kind: QuickPickItemKind.Separator }, ...items] : [];
}
