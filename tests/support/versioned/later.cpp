int later = 1;
