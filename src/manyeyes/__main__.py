from manyeyes.cli.main import main

main()
