# The settings of every published site. Nothing here may load from another host, or need a plugin or hook.
use_directory_urls: false

theme:
  name: material
  font: false
  icon:
    logo: material/dice-multiple
  features:
    - content.code.copy
    - navigation.footer
  palette:
    - media: (prefers-color-scheme)
      toggle:
        icon: material/brightness-auto
        name: Switch to light mode
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle:
        icon: material/brightness-7
        name: Switch to dark mode
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle:
        icon: material/brightness-4
        name: Follow the system's setting

validation:
  anchors: warn

# A mapping, so that a file which inherits this one can add to it.
markdown_extensions:
  admonition: {}
  attr_list: {}
  md_in_html: {}
  tables: {}
  toc:
    permalink: true
  pymdownx.details: {}
  pymdownx.highlight: {}
  pymdownx.superfences: {}
