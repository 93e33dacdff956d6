from looper.cli import main

main(prog_name="samuel")
