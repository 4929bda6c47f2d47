"""What any long-running program needs: parallel work, chunks, files, stored data and progress."""
