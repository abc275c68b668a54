pub(crate) fn run(_: Option<std::path::PathBuf>) -> Result<(), std::io::Error> {
    Ok(())
}
