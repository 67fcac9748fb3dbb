def write_files(folder, files, **replaced):
    """`replaced` gives other contents for files, by their stem: all="@call\\n..."."""
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(replaced.get(path.stem, text), encoding="utf-8")
    return folder
