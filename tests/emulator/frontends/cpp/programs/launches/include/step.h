struct Step {
    char unused;
    int size;
};
