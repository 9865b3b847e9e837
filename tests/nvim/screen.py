"""What Neovim has drawn, kept from the events of its UI protocol."""

BLANK = (" ", 0)


class Screen:
    def __init__(self):
        self.rows = []
        self.styles = {0: {}}
        self.foreground = self.background = 0

    def redraw(self, batches):
        for name, *events in batches:
            if handler := getattr(self, f"_{name}", None):
                for event in events:
                    handler(*event)

    def text(self):
        return "\n".join("".join(text for text, _ in row).rstrip() for row in self.rows)

    def _grid_resize(self, _grid, width, height):
        self.rows = [[BLANK] * width for _ in range(height)]

    def _grid_clear(self, grid):
        self._grid_resize(grid, len(self.rows[0]), len(self.rows))

    def _grid_line(self, _grid, row, column, cells, *_):
        style = 0
        for text, *rest in cells:
            style = rest[0] if rest else style
            repeat = rest[1] if len(rest) > 1 else 1
            self.rows[row][column : column + repeat] = [(text, style)] * repeat
            column += repeat

    def _grid_scroll(self, _grid, top, bottom, left, right, distance, _columns):
        before = [row[left:right] for row in self.rows]
        for row in range(max(top, top - distance), min(bottom, bottom - distance)):
            self.rows[row][left:right] = before[row + distance]

    def _hl_attr_define(self, style, attributes, *_):
        self.styles[style] = attributes

    def _default_colors_set(self, foreground, background, *_):
        self.foreground, self.background = foreground, background
