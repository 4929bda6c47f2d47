from fsclf_cli.main import main

main()
