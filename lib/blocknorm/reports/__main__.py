from blocknorm.reports.cli import main

raise SystemExit(main())
