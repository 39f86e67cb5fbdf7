package java.lang;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

public final class ProcessBuilder {
    private final Map<String, String> environment = new HashMap<>(System.getenv());
    private List<String> command;
    private boolean redirectErrorStream;

    public ProcessBuilder(String... command) { command(command); }

    public ProcessBuilder(List<String> command) { command(command); }

    public List<String> command() { return command; }

    public ProcessBuilder command(String... command) { return command(new ArrayList<>(Arrays.asList(command))); }

    public ProcessBuilder command(List<String> command) {
        this.command = Objects.requireNonNull(command);
        return this;
    }

    public Map<String, String> environment() { return environment; }

    public boolean redirectErrorStream() { return redirectErrorStream; }

    public ProcessBuilder redirectErrorStream(boolean redirect) {
        redirectErrorStream = redirect;
        return this;
    }

    public Process start() throws IOException {
        List<String> variables = new ArrayList<>();
        for (Map.Entry<String, String> entry : environment.entrySet()) {
            variables.add(entry.getKey() + "=" + entry.getValue());
        }
        return new ChildProcess(command.toArray(new String[0]), variables.toArray(new String[0]), redirectErrorStream);
    }
}
