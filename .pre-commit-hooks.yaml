- id: connote
  name: connote check
  description: Finds image descriptions that state no gender and still signal one.
  entry: connote check --skip-unrelated
  language: python
  files: (?i)\.(html|htm|xhtml|shtml|svg|njk|nunjucks|liquid|jinja|jinja2|j2|djhtml|twig|hbs|handlebars|mustache|ejs|eta|erb|eex|heex|leex|php|phtml|cshtml|razor|aspx|ascx|jsp|ftl|vm|gohtml|tmpl|tpl|webc|vue|svelte|astro|pug|jade|haml|slim|md|markdown|mdown|mkd|qmd|rmd|myst|mdoc|svx|mdx|ipynb|rst|rest|adoc|asciidoc|jsx|js|mjs|cjs|tsx|ts|mts|vtt|srt|yaml|yml|toml|json|jsonl|ndjson|parquet|csv|tsv|tab|txt|text)$
  # One process loads the model once.
  require_serial: true
  # Warnings do not fail the hook, and pre-commit hides the output of a hook that passes.
  verbose: true
