package app;

interface Label {
    String getText();

    default String getDefaultText() {
        return "default old";
    }
}
