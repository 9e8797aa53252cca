"""The style sheet of the HTML report."""

STYLE = """
body { max-width: 62rem; margin: 2rem auto; padding: 0 1rem; background: #fff; color: #1c2430;
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: 4px 10px 4px 0; border-bottom: 1px solid #dde2e8; text-align: left; vertical-align: baseline; }
th, td[data-label] { overflow-wrap: normal; } td:first-child { min-width: 7rem; }
a { color: #1b66c9; } svg { max-width: 100%; height: auto; }
i { display: inline-block; width: .7em; height: .7em; margin-right: .4em; border-radius: 50%; }
.charts { display: flex; flex-wrap: wrap; gap: 1rem 2rem; align-items: start; }
figure { margin: 0; max-width: min(100%, 29rem); }
section { margin-top: 2rem; break-inside: avoid; }
blockquote { margin: .6rem 0; padding-left: 1rem; border-left: 3px solid #dde2e8; }
dl, .note { color: #4b5563; font-size: 14px; } dt { font-weight: 600; } dd { margin: 0 0 .4rem; }
@media (max-width: 44rem) {
  body { margin: 1rem auto; }
  thead { display: none; }
  tr { display: flex; flex-wrap: wrap; gap: 0 .9rem; padding: .5rem 0; border-bottom: 1px solid #dde2e8; }
  td { width: 100%; padding: 0; border: 0; } td:first-child { font-weight: 600; }
  td[data-label] { width: auto; font-size: 13px; }
  td[data-label]::before { content: attr(data-label) " "; color: #4b5563; }
}
"""
