"""afterwrite sign"""

from pathlib import Path
from typing import Annotated

import typer

from . import common


def sign(
    run_dir: common.RunDir,
    key: Annotated[
        Path, typer.Option(metavar="FILE", help="Your SSH key. For one in an SSH agent, name its .pub file.")
    ],
) -> None:
    """Sign a run's evidence with an SSH key. Check it with afterwrite verify --signers."""
    from ..api._outputs import write_outputs
    from ..report.audit_pages import language_of
    from ..report.language import Language
    from ..report.summary import title
    from ..runner.saved.directory import RunDirectory

    with RunDirectory.open(run_dir, writing=True) as directory:
        directory.custody.require_intact("signed")
        lang = language_of(run_dir)
        write_outputs(directory, directory.rejudge(), lang)
        signature = directory.custody.sign(key.expanduser())
        write_outputs(directory, result := directory.rejudge(), lang)
    assert result.seal is not None
    print(f"Signed {result.seal.digest} with the key {signature.key}. {title(result, Language('en'))}.")
