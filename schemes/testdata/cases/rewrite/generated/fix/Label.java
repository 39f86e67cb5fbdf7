package app;

import patchproof.probe.Mark;

interface Label {
    String getText();

    default String getDefaultText() {
        return "default " + Mark.VALUE;
    }
}
