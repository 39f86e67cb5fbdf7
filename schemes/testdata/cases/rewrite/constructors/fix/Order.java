package app;

import patchproof.probe.Mark;

class Order {
    Item createItem(final int count, final double rate) {
        return new Item(new StringBuilder(), 0) {
            private String lateText = "" + Mark.VALUE;

            @Override
            String getEarlyText() {
                return count + " " + rate;
            }

            @Override
            String describe() {
                return "early " + earlyText + ", late " + lateText;
            }
        };
    }
}
