int device = 1;
