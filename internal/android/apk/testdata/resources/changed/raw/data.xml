<new/>
