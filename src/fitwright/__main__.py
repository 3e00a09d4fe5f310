from fitwright.cli.main import main

main()
