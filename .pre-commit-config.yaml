# The hooks run the tools of the `dev` group in pyproject.toml, which pins them: pip install --group dev
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        language: system
        entry: ruff check --fix
        types_or: [python, pyi]
      - id: ruff-format
        name: ruff format
        language: system
        entry: ruff format
        types_or: [python, pyi, markdown]
      - id: clang-format
        name: clang-format
        language: system
        entry: clang-format -i
        files: \.(c|cpp|hpp|inl)$
