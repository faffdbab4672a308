import subprocess


def run(*words, status=0, **options):
    """All that a command prints. It must end with that status."""
    result = subprocess.run(words, capture_output=True, text=True, timeout=200, **options)
    if result.returncode != status:
        raise AssertionError(f"{words} gave {result.returncode}:\n{result.stdout}{result.stderr}")
    return result.stdout + result.stderr
